import { Group, List, Stack, Table, Text } from '@mantine/core';
import { FLOW_RULE } from '@toolgate/contracts/rule-names';
import type { ApprovalDetails } from '@toolgate/sdk';
import { Fact } from '../parts/fact.tsx';
import { Section } from '../parts/section.tsx';
import { RiskTag, Tag } from '../parts/tags.tsx';
import { Exact } from './arguments/exact.tsx';
import { methods, moment, whoAsks, whoMustAgree } from './words.ts';

export function Facts({ approval }: { approval: ApprovalDetails }) {
  const { agentId, userId, userEmail, clientId, clientName, toolName, riskLevel, status } = approval;
  return (
    <Table variant="vertical" layout="fixed" withTableBorder>
      <Table.Tbody>
        <Fact label="Agent" width={90}>
          <b>{agentId}</b>
        </Fact>
        <Fact label="Acts for">
          {userId ? <Exact text={userEmail ?? 'Someone who no longer has access'} /> : 'Nobody; it works on its own'}
        </Fact>
        <Fact label="Client">
          {clientId ? <Exact text={clientName ?? clientId} /> : 'None; it uses its own key'}
          {clientId && clientName && clientName !== clientId && (
            <Text size="xs" c="dimmed">
              <Exact text={clientId} />
            </Text>
          )}
        </Fact>
        <Fact label="Tool">
          <Group gap="xs">
            <b>
              <Exact text={toolName} />
            </b>
            <RiskTag risk={riskLevel} />
          </Group>
        </Fact>
        <Fact label="Asked">
          {moment(approval.createdAt)}
          {status === 'pending' && `; expires ${moment(approval.expiresAt)}`}
        </Fact>
      </Table.Tbody>
    </Table>
  );
}

const Reads = ({ untrustedReads }: ApprovalDetails) => (
  <List size="sm">
    {untrustedReads.map(({ tool, at, flagged }) => (
      <List.Item key={`${tool} ${flagged}`}>
        Read from{' '}
        <b>
          <Exact text={tool} />
        </b>
        , {moment(at)} {flagged && <Tag color="red">Flagged by screening</Tag>}
      </List.Item>
    ))}
  </List>
);

export const Demands = ({ approval }: { approval: ApprovalDetails }) => (
  <Section title="Why, and who must agree">
    {approval.demands.map((demand, at) => (
      <Stack key={at} gap={2}>
        <Text size="sm" fw={600}>
          {whoAsks(demand)}
        </Text>
        {demand.rule === FLOW_RULE && <Reads {...approval} />}
        <Text size="sm" component="div">
          Needs {whoMustAgree(demand, approval)}. {demand.met && <Tag color="green">Agreed</Tag>}
        </Text>
      </Stack>
    ))}
    {approval.votes.map(({ userId, email, method, at }) => (
      <Text key={userId} size="sm">
        <b>{email ?? 'Someone who no longer has access'}</b> approved {methods[method]}, {moment(at)}.
      </Text>
    ))}
    {approval.votes.length === 0 && approval.status === 'pending' && (
      <Text size="sm" c="dimmed">
        Nobody has approved yet.
      </Text>
    )}
  </Section>
);
