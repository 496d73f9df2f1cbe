import { NativeSelect, SimpleGrid, Stack, TextInput } from '@mantine/core';
import { type ClientName, clientsWith } from '@toolgate/contracts/client-snippets';
import { useState } from 'react';
import useSWR from 'swr';
import { api } from '../api.ts';
import { Note } from '../parts/cells.tsx';
import { CopyableCode } from '../parts/code.tsx';
import { LIVE_MS } from '../parts/table.tsx';

const clients = clientsWith((url) => ({ command: 'toolgate', args: ['connect', url] }));

/** As a gateway gives it, one that is online if there is any. Behind a proxy that it knows nothing of, it is wrong. */
async function reportedAddress(): Promise<string> {
  for (const filter of [{ onlyOnline: true }, { revoked: false }]) {
    for await (const { origins } of api.gateways.list(filter)) if (origins[0]) return origins[0];
  }
  return '';
}

const untilKnown = (address?: string) => (address ? 0 : LIVE_MS);

interface Props {
  agent: string;
  /** People sign in to it, so it has no key. */
  signsIn: boolean;
  secret?: string;
}

/** What to put in an MCP client's own config. */
export function ClientSnippet({ agent, signsIn, secret }: Props) {
  const [name, setName] = useState<ClientName>('claude');
  const [typed, setAddress] = useState<string>();
  const { data: reported = '' } = useSWR('gateway address', reportedAddress, { refreshInterval: untilKnown });
  const address = typed ?? reported;
  const { file, keyHint, snippet, signInSnippet } = clients[name];
  const valid = /^\s*https?:\/\//i.test(address) && URL.canParse(address);
  const base = address.trim().replace(/(\/mcp)?\/*$/, '');
  const config = signsIn ? signInSnippet(`${base}/agents/${agent}/mcp`) : snippet(`${base}/mcp`, secret);
  const keyed = secret ? 'It holds a key, so keep that file out of git.' : keyHint;
  return (
    <Stack gap="xs">
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
        <NativeSelect
          label="Client"
          data={Object.entries(clients).map(([value, { label }]) => ({ value, label }))}
          value={name}
          onChange={(event) => setName(event.currentTarget.value as ClientName)}
        />
        <TextInput
          label="Address that the gateway printed"
          value={address}
          placeholder="https://gateway.example.com"
          error={!valid && address !== '' && 'Write it in full, such as https://gateway.example.com'}
          onChange={(event) => setAddress(event.currentTarget.value)}
        />
      </SimpleGrid>
      <Note>
        Add this to {file}. {signsIn ? 'It holds no secret: each person signs in through their browser.' : keyed}
        {name === 'claude-desktop' && ' Give the full path of toolgate, since this client does not search for it.'}
      </Note>
      {valid && <CopyableCode text={JSON.stringify(config, null, 2)} />}
    </Stack>
  );
}
