import type { Command } from 'commander';
import { allUnder, findCommand } from './tree.ts';

/** Each line appears in the help of the command that it names. Every command needs one. */
const examples = `
init
init --tenant acme --url https://tickets.example.com/mcp --as tickets
validate
validate staging.yaml --json
login https://toolgate.example.com
login https://toolgate.example.com --file admin.key
logout
whoami
doctor
doctor --server tickets
doctor --data-dir /var/lib/toolgate
completion bash > ~/.local/share/bash-completion/completions/toolgate
completion zsh > "\${fpath[1]}/_toolgate"
completion fish > ~/.config/fish/completions/toolgate.fish

up
up --config toolgate.yaml
demo tour
control-plane --host 0.0.0.0 --public-url https://toolgate.example.com
control-plane migrate
control-plane operator-key
gateway --token TOKEN --data-dir /var/lib/toolgate
gateway --data-dir /var/lib/toolgate --allow-command "node ./crm-server.js"
gateway lock --agent support --reason "Incident 4711" --data-dir /var/lib/toolgate
gateway unlock --agent support --data-dir /var/lib/toolgate
gateway status --data-dir /var/lib/toolgate
gateway export out.tg --data-dir /var/lib/toolgate
gateway import answer.tg --data-dir /var/lib/toolgate
gateways exchange out.tg answer.tg
backup monday.backup --data-dir /var/lib/toolgate
restore monday.backup --key-file encryption.key --data-dir /var/lib/toolgate
restore --mark-only
recovery show
recovery accept 3f9a1c07be52d410
catalog list
catalog add postgres --as shop

apply toolgate.yaml --dry-run
apply toolgate.yaml
apply toolgate.yaml --yes --json
export
export --at 12 -o version-12.yaml
config history
config diff 12
config diff 12 14
config rollback 12 --dry-run
policy explain --agent support --user dana
policy explain --agent support --user dana --tool tickets__refund --args '{"amount": 1500}'
policy test policy.test.yaml --junit results.xml
policy replay draft.yaml --since 7d

servers list
servers show tickets
servers import server.json --config toolgate.yaml
servers set tickets '{ url: "https://tickets.example.com/mcp", trust: verified }'
servers delete tickets --dry-run
tools list --status quarantined
tools diff tickets__comment
tools approve tickets__comment
tools approve --server tickets
tools search refund an order --agent support --user dana
tools suggest --server tickets
tools accept --server tickets --config toolgate.yaml
tools classify tickets 'get_*' '{ scopes: [read:tickets], risk: low }'
tools unclassify tickets 'get_*'
agents list
agents set nightly '{ scopes: [read:orders] }'
agents delete nightly
rules list
rules set large-refunds '{ tools: [tickets__refund], when: args.amount > 1000, then: deny }'
rules delete large-refunds
budgets list
budgets reopen

users list
users invite dana@example.com --role manager
users set dana '{ email: dana@example.com, role: viewer }'
users delete dana
users disable dana@example.com
users enable dana@example.com
users reset-step-up dana@example.com
users reveal usr_01K… --reason "Incident 4711"
users export dana@example.com > dana.jsonl
users erase dana@example.com --reason "Request 2027-014"
keys list --agent nightly
keys create nightly --expires-in 90d
keys create --personal
keys rotate key_01K… --overlap 1h
keys revoke key_01K…
grants list --agent support
grants revoke GRANT_ID
clients secret billing-job
secrets set TICKETS_TOKEN
secrets set CRM_KEY --file crm.key
secrets list
secrets delete TICKETS_TOKEN

gateways enroll office
gateways enroll cluster --group eu --reusable
gateways list
gateways rotate-key office
gateways revoke office
gateways revoke office --refuse-events
signing-keys list
signing-keys rotate
encryption-key status
encryption-key rotate
gateways tokens
gateways revoke-token TOKEN_ID

approvals list --status pending
approvals show apr_01K…
approvals approve apr_01K…
approvals deny apr_01K… --reason "Ask billing first"
consents list --standing
consents revoke CONSENT_ID
lock --agent support --server erp --for 2h --reason "Incident 4711"
unlock --agent support --server erp
locks list --include-ended
alerts list --status open acknowledged --severity high
alerts show alr_01K…
alerts baseline alr_01K…
alerts stats --since 30d --by week
alerts watch --json
alerts ack alr_01K…
alerts assign alr_01K… dana@example.com
alerts resolve alr_01K… --note "A planned migration"
alerts expected alr_01K…
alerts suppress alr_01K… --for 12h
alerts suppressions
alerts unsuppress alr_01K…
alerts contain alr_01K… --note "asked the owner"
alerts release alr_01K…
detect events.jsonl --timezone Europe/Berlin
detect events.jsonl --config toolgate.yaml --json
destinations list
destinations test on-call
destinations retry splunk

audit list --since 2h --decision deny
audit search project:123 --all --json
audit tail --agent support
audit tail --since 10m --json
audit stats
audit stats --since 30d --by day --agent support
audit trace 01KE3V7Q8M2X4T6B9C0D1F5G7H
audit trace 4bf92f3577b34da6a3ce929d0e0e4736 --json
audit export --proof events.proof > events.jsonl
audit export --since 2027-01-01 --until 2027-03-31 --proof q1.proof -o q1.jsonl
audit export project:123 --format csv -o project.csv
audit verify events.jsonl --proof events.proof
audit verify events.jsonl --proof events.proof --checkpoint january.checkpoint
audit checkpoint -o january.checkpoint
audit retention
holds place --reason "Case 27-104" --since 2027-01-01
holds list
holds lift HOLD_ID
report --since 2027-01-01 --until 2027-03-31 -o q1.html
report --since 7d --json
usage --since 7d --by agent
usage --month 2027-01 --csv > january.csv
usage --tenants --month 2027-01

tenants create acme --admin ada@example.com
tenants list --json
tenants quotas
tenants quotas acme --set servers=50
tenants suspend acme
tenants resume acme
tenants admin-key acme
tenants rotate-operator-key
tenants export ./acme-export
tenants delete acme --confirm acme

import claude_desktop_config.json
import .vscode/mcp.json --risk medium -o team.yaml
client-config vscode --agent support
connect https://mcp.example.com/agents/support/mcp
`;

const ownExamples = (program: Command, command: Command): string[] =>
  examples.split('\n').filter((line) => line && findCommand(program, line.split(' ')).command === command);

function examplesOf(program: Command, command: Command): string[] {
  if (command === program) return ['up', 'init', 'apply toolgate.yaml --dry-run', 'doctor', 'tools --help'];
  const firstOfEach = command.commands.flatMap((each) => ownExamples(program, each).slice(0, 1));
  return [...ownExamples(program, command), ...firstOfEach];
}

export function addExamples(program: Command): void {
  for (const command of [program, ...allUnder(program)]) {
    command.addHelpText('after', () => {
      const lines = examplesOf(program, command).map((line) => `  toolgate ${line}`);
      return lines.length > 0 ? ['', 'Examples:', ...lines].join('\n') : '';
    });
  }
}
