import { Text } from '@mantine/core';
import { lazy, Suspense } from 'react';
import { useLocation } from 'wouter';
import { api } from '../api.ts';
import { Loaded, Pending } from '../parts/feedback.tsx';
import { ActionButton, TaskButton, type Trigger } from '../parts/task.tsx';
import type { Editing } from './editor.tsx';
import { type Place, stillAt, useVersion, useWholeConfig } from './place.ts';

const Editor = lazy(async () => ({ default: (await import('./editor.tsx')).Editor }));

type Titled = Trigger & { title: string };

function EditorAt({ version, ...editing }: Editing & { version: number; close: () => void }) {
  return (
    <Loaded query={useWholeConfig(version)}>
      {({ document }) => (
        <Suspense fallback={<Pending error={undefined} />}>
          <Editor {...editing} document={document} />
        </Suspense>
      )}
    </Loaded>
  );
}

export function EditButton({ label, small, primary, title, ...editing }: Titled & Editing) {
  const version = useVersion();
  return (
    version !== undefined && (
      <TaskButton
        {...{ label, small, primary, title }}
        needs="config:write"
        wide
        body={(close) => <EditorAt {...editing} {...{ version, close }} />}
      />
    )
  );
}

interface Removal extends Omit<Titled, 'label'> {
  place: Place;
  /** Where to go from a page that shows what is removed. */
  leaveFor?: string;
  /** What follows from it. */
  children: string;
}

export function RemoveButton({ place, leaveFor, children, ...button }: Removal) {
  const version = useVersion();
  const [, navigate] = useLocation();
  async function remove() {
    const seen = place.read((await api.config.get(version)).document);
    await place.remove!({ expectedVersion: (await stillAt(place, seen)).version });
    if (leaveFor) navigate(leaveFor);
  }
  return (
    version !== undefined && (
      <ActionButton {...button} label="Remove" needs="config:write" danger run={remove}>
        <Text size="sm">{children}</Text>
      </ActionButton>
    )
  );
}
