import { Code, Group, List, Paper, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import useSWRImmutable from 'swr/immutable';
import { api } from '../api.ts';
import { EditButton } from '../config/buttons.tsx';
import { namesAt, valueAt } from '../config/document.ts';
import { useConfig } from '../config/place.ts';
import { NameLink, Note } from '../parts/cells.tsx';
import { Loaded } from '../parts/feedback.tsx';
import { serverPage } from '../parts/links.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { newServer } from '../servers/editing.tsx';

type Listing = Awaited<ReturnType<typeof api.servers.catalog>>[number];

const Needs = ({ rights, secrets }: Listing) => (
  <>
    <Text size="sm">Put your own values in place of the examples below. It needs:</Text>
    <List size="sm" pr="md">
      {rights.map((right) => (
        <List.Item key={right}>{right}</List.Item>
      ))}
      {secrets.map(({ name, holds }) => (
        <List.Item key={name}>
          The secret <Code>{name}</Code>: {holds}
        </List.Item>
      ))}
    </List>
    {secrets.length > 0 && (
      <Note>
        Set each secret on the gateway as <Code>TOOLGATE_SECRET_NAME</Code>, or with{' '}
        <Code>toolgate secrets set NAME</Code>. A second server of this kind needs secrets with other names.
      </Note>
    )}
  </>
);

function Card(listing: Listing) {
  const { name, summary, example } = listing;
  const document = useConfig(['servers']).data?.document;
  const aliases = namesAt(document, 'servers');
  // A connector is known under any alias, and another entry only under the one that it starts with.
  const added = aliases.find((alias) => (valueAt(document, ['servers', alias, 'connector']) ?? alias) === name);
  return (
    <Paper component="article" withBorder p="md">
      <Stack gap="xs" h="100%">
        <Title order={2} size="h4">
          {name}
        </Title>
        <Note>{summary}</Note>
        <Group justify="space-between" mt="auto">
          <EditButton
            label="Add"
            title={`Add ${name}`}
            small
            place={{ ...newServer, preset: added || aliases.includes(name) ? '' : name }}
            start={example}
            intro={<Needs {...listing} />}
          />
          {added && <NameLink href={serverPage(added)} name="Added: see it" />}
        </Group>
      </Stack>
    </Paper>
  );
}

export function CataloguePage() {
  const query = useSWRImmutable('catalog', api.servers.catalog);
  return (
    <>
      <PageHeader title="Catalogue">Servers for well-known systems, with their tools already classified.</PageHeader>
      <Loaded query={query}>
        {(listings) => (
          <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
            {listings.map((listing) => (
              <Card key={listing.name} {...listing} />
            ))}
          </SimpleGrid>
        )}
      </Loaded>
    </>
  );
}
