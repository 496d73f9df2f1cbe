import { Text } from '@mantine/core';
import type { OAuthGrant } from '@toolgate/sdk';
import { api } from '../api.ts';
import { reloadAll } from '../parts/reload.ts';
import { RevokeRow } from '../parts/revoke-row.tsx';
import { PagedTable } from '../parts/table.tsx';

function App({ id, clientName, agent, createdAt }: OAuthGrant) {
  return (
    <RevokeRow what={clientName} onRevoke={() => api.oauth.revokeOwnGrant(id).then(reloadAll)}>
      <b>{clientName}</b> uses <b>{agent}</b>, since{' '}
      {new Date(createdAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}
    </RevokeRow>
  );
}

/** The OAuth clients that the person has let use an agent. */
export const AllowedApps = () => (
  <PagedTable
    label="Allowed apps"
    source={['apps']}
    list={api.oauth.ownGrants}
    columns={[{ title: 'App', cell: (grant) => <App {...grant} /> }]}
    rowKey={({ id }) => id}
    empty={<Text c="dimmed">No app uses an agent in your name.</Text>}
  />
);
