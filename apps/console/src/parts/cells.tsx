import { Anchor, Code, Group, Stack, Table, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Exact } from '../approvals/arguments/exact.tsx';
import { Fact } from './fact.tsx';

export const Note = ({ children }: { children: ReactNode }) => (
  <Text size="sm" c="dimmed">
    {children}
  </Text>
);

/** The name in a row, which leads to its page. */
export const NameLink = ({ href, name }: { href: string; name: string }) => (
  <Anchor component={Link} href={href} size="sm" fw={600}>
    <Exact text={name} />
  </Anchor>
);

/** Scopes, patterns and the like. */
export function Words({ words, none, most = 20 }: { words?: string[] | null; none?: string; most?: number }) {
  if (!words?.length) return none && <Note>{none}</Note>;
  return (
    <Group gap={4}>
      {words.slice(0, most).map((word, at) => (
        <Code key={at}>
          <Exact text={word} />
        </Code>
      ))}
      {words.length > most && <Note>and {words.length - most} more</Note>}
    </Group>
  );
}

/** For a sentence. */
export const fewOf = (names: string[], most = 20): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

export const RowActions = ({ children }: { children: ReactNode }) => (
  <Group gap={6} justify="flex-end" wrap="nowrap">
    {children}
  </Group>
);

/** By label. Those without a value are left out. */
export const Facts = ({ of }: { of: Record<string, ReactNode> }) => (
  <Table variant="vertical" layout="fixed" withTableBorder>
    <Table.Tbody>
      {Object.entries(of)
        .filter(([, value]) => Boolean(value))
        .map(([label, value]) => (
          <Fact key={label} label={label}>
            {value}
          </Fact>
        ))}
    </Table.Tbody>
  </Table>
);

/** A titled part of a page, for content that has its own border. */
export const Part = ({ title, actions, children }: { title: ReactNode; actions?: ReactNode; children: ReactNode }) => (
  <Stack component="section" gap="xs" mt="xs">
    <Group justify="space-between" gap="xs">
      <Title order={2} size="h4">
        {title}
      </Title>
      <Group gap="xs">{actions}</Group>
    </Group>
    {children}
  </Stack>
);
