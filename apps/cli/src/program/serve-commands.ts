import { type Command, Option } from 'commander';
import { CONTROL_PLANE_PORT, dataDirOf, DEFAULT_ADMIN, GATEWAY_PORT } from '../defaults.ts';
import type { TourOptions } from '../demo/tour/tour.ts';
import { another, anotherOrigin, bytes, duration, filled, httpUrl, pageSize, port, wholeNumber } from '../options.ts';
import type { ControlPlaneOptions } from '../serve/control-plane.ts';
import { stopSignal } from '../terminal/exit.ts';
import type { UpOptions } from '../up/plan.ts';
import { addGatewayCommands, GATEWAY_URL, withGatewaySettings } from './gateway-commands.ts';
import { drainDelay, host, logFormat, logLevel, maxServerTools, serving, trustProxy, withTls } from './serving.ts';
import { withVariables } from './variables.ts';

const publicUrl = () =>
  new Option('--public-url <url>', 'where people and gateways reach the control plane').argParser(httpUrl);

const withPlaneSettings = (command: Command) =>
  command
    .optionsGroup("The control plane operator's settings:")
    .option('--allow-private-host <host>', 'a private host that a config may make it call (repeatable)', another)
    .option('--recheck-interval <duration>', 'how often people are checked with their provider (default: 5m)', duration)
    .option('--max-api-request-bytes <size>', 'the largest API request (default: 8MiB)', bytes)
    .option('--max-query-depth <levels>', 'the deepest GraphQL query (default: 16)', wholeNumber)
    .option('--max-query-cost <points>', 'the costliest GraphQL query (default: 100000)', wholeNumber)
    .option('--max-page-size <items>', 'the largest page of a list (default and least: 1000)', pageSize)
    .option('--max-request-rate <number>', 'API requests a second for each key or person (default: 200)', wholeNumber)
    .option('--max-sign-in-attempts <number>', 'wrong guesses at one account in 15 minutes (default: 10)', wholeNumber);

export function addServeCommands(program: Command): void {
  const up = program
    .command('up')
    .description('run a control plane and a gateway; without --config, the demo')
    .option('--config <file>', 'the toolgate.yaml to apply', filled)
    .option('--data-dir <dir>', 'where both keep their state (default: under ~/.local/state/toolgate)', filled)
    .option('--port <number>', `the control plane's port, 0 for any (default: ${CONTROL_PLANE_PORT})`, port)
    .option('--gateway-port <number>', `the gateway's port, 0 for any (default: ${GATEWAY_PORT})`, port)
    .addOption(host())
    .addOption(publicUrl())
    .addOption(trustProxy())
    .option('--gateway-public-url <url>', GATEWAY_URL, anotherOrigin)
    .option('--admin <email>', "the first admin's mail address", DEFAULT_ADMIN)
    .option('--resume', "end the tenant's suspension, if it is suspended")
    .addOption(logLevel())
    .addOption(logFormat())
    .action(serving<UpOptions>(async () => (await import('../up/up.ts')).up));
  withVariables(withGatewaySettings(withPlaneSettings(up)));

  program
    .command('demo')
    .description('the example with four systems, which "up" runs without --config')
    .command('tour')
    .description('play an agent against the running demo, or one of its own, and show what happens')
    .option('--data-dir <dir>', 'the data folder of the running demo (default: the latest that "up" started)', filled)
    .action(async (options: TourOptions) => {
      const signal = stopSignal();
      await (await import('../demo/tour/tour.ts')).tour(options, signal);
    });

  const plane = program
    .command('control-plane')
    .description('run a control plane, on its own PostgreSQL unless DATABASE_URL is set')
    .option('--data-dir <dir>', 'where it keeps its state', filled, dataDirOf('.'))
    .option('--port <number>', 'the port, 0 for any', port, CONTROL_PLANE_PORT)
    .addOption(host())
    .addOption(publicUrl())
    .addOption(trustProxy())
    .addOption(
      new Option('--role <role>', 'serve requests, run background jobs, or both')
        .choices(['api', 'worker', 'all'])
        .default('all')
        .env('TOOLGATE_ROLE'),
    )
    .option('--allow-sign-up', 'let anybody with a mail address create a tenant; needs SMTP_URL')
    .option('--new-operator-key', 'make and print another operator key')
    .option('--withhold-operator-key', 'print none at the first start, as where output is kept in a log')
    .addOption(logLevel())
    .addOption(logFormat())
    .addOption(drainDelay())
    .action(serving<ControlPlaneOptions>(async () => (await import('../serve/control-plane.ts')).runControlPlane));
  withVariables(withPlaneSettings(withTls(plane)).addOption(maxServerTools()));
  plane
    .command('migrate')
    .description("bring the database up to this release's tables and stop, as before a rollout")
    .configureHelp({ showGlobalOptions: false })
    .action(async () =>
      (await import('../serve/control-plane.ts')).runMigrations({ ...plane.opts(), ...program.opts() }),
    );
  plane
    .command('operator-key')
    .description('make and print an operator key, in the database of DATABASE_URL or of a stopped control plane')
    .option('--replace', 'end all earlier operator keys')
    .configureHelp({ showGlobalOptions: false })
    .action(async (_: unknown, command: Command) =>
      (await import('../serve/control-plane.ts')).printOperatorKey(command.optsWithGlobals()),
    );

  addGatewayCommands(program);
}
