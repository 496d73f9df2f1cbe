import { Button, Group, Stack } from '@mantine/core';
import { EditButton } from '../config/buttons.tsx';
import type { Settings } from '../config/document.ts';
import { useConfig, useWholeConfig, wholeConfig } from '../config/place.ts';
import { textOf } from '../config/yaml.ts';
import { Note } from '../parts/cells.tsx';
import { CodeBlock } from '../parts/code.tsx';
import { download } from '../parts/download.ts';
import { Loaded } from '../parts/feedback.tsx';
import { PageHeader } from '../parts/page-header.tsx';
import { Views } from '../parts/views.tsx';
import { General, generalKeys } from '../settings/general.tsx';
import { History } from '../settings/history.tsx';
import { Retention } from '../settings/retention.tsx';

const views = {
  general: { label: 'General' },
  retention: { label: 'Retention' },
  history: { label: 'History' },
  file: { label: 'toolgate.yaml' },
};

function File({ version, document }: { version: number; document: Settings }) {
  const text = textOf(document);
  return (
    <>
      <Group justify="space-between" gap="xs">
        <Note>
          Version {version}, with all that has no page of its own, such as sign-in, clients, roles and budgets.
        </Note>
        <Group gap="xs">
          <EditButton label="Edit" title="Edit toolgate.yaml" small place={wholeConfig} />
          <Button size="xs" onClick={() => download('toolgate.yaml', text)}>
            Export
          </Button>
        </Group>
      </Group>
      <CodeBlock text={text} />
    </>
  );
}

const WholeFile = ({ version }: { version: number }) => (
  <Loaded query={useWholeConfig(version)}>{(config) => <File {...config} />}</Loaded>
);

export const SettingsPage = () => (
  <>
    <PageHeader title="Settings">
      These pages and toolgate.yaml edit one config. If you keep that file in git, export it after a change here.
    </PageHeader>
    <Loaded query={useConfig(generalKeys)}>
      {(config) => (
        <Views views={views}>
          {(view) => (
            <Stack>
              {
                {
                  general: <General {...config} />,
                  retention: <Retention />,
                  history: <History />,
                  file: <WholeFile {...config} />,
                }[view]
              }
            </Stack>
          )}
        </Views>
      )}
    </Loaded>
  </>
);
