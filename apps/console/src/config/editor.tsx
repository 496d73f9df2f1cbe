import { Alert, Button, SegmentedControl, Stack, Textarea, TextInput } from '@mantine/core';
import type { ConfigProblem, ConfigUpdate } from '@toolgate/sdk';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Diff } from '../parts/code.tsx';
import { problemsOf, ProblemList } from '../parts/config-problems.tsx';
import { Problem } from '../parts/feedback.tsx';
import { reloadAll } from '../parts/reload.ts';
import { Buttons, Footer, Outcome } from '../parts/task.tsx';
import { useAction } from '../parts/use-action.ts';
import { isWithin, type Settings } from './document.ts';
import { type Field, FieldInput, monospace } from './fields.tsx';
import { ChangedElsewhere, type Place, stillAt } from './place.ts';
import { Replay } from './replay.tsx';
import { outcomeOf } from './saved.tsx';
import { useDraft } from './use-draft.ts';
import { lineOf, linesBetween, textOf } from './yaml.ts';

export interface Editing {
  /** Something new is given its name in the editor. */
  place: Place | { label: string; hint?: string; preset?: string; named: (name: string) => Place };
  /** Without any, there is only the YAML. */
  fields?: Field[] | ((document: Settings) => Field[]);
  /** For what does not exist yet. Text is YAML, and may have comments. */
  start?: Settings | string;
  intro?: ReactNode;
  onSaved?: (update: ConfigUpdate) => void;
}

const sentences = (problems: ConfigProblem[]) =>
  problems.map(({ message, remedy }) => `${message} ${remedy}`).join(' ') || undefined;

/** Edits one part of the config, as it stood in `document`. */
export function Editor(props: Editing & { document: Settings; close: () => void }) {
  const { place: given, start = {}, intro, onSaved, document, close } = props;
  const fields = typeof props.fields === 'function' ? props.fields(document) : (props.fields ?? []);
  const naming = 'named' in given ? given : undefined;
  const [name, setName] = useState(naming?.preset ?? '');
  const place = 'named' in given ? given.named(name.trim()) : given;
  const [seen, setSeen] = useState(naming ? undefined : place.read(document));
  const { draft, text, read, set, showAs } = useDraft(seen ?? start, fields.length === 0);
  const [checked, setChecked] = useState<{ draft: unknown; name: string; view: ReactNode }>();
  const [root, setRoot] = useState<string[]>([]);
  const preview = checked?.draft === draft && checked.name === name ? checked.view : undefined;

  async function submit(base: Settings | undefined) {
    const settings = read();
    const latest = await stillAt(place, base);
    setRoot(place.path(latest.document));
    const dryRun = Boolean(place.draft) && !preview;
    const update = await place.put(settings, { expectedVersion: latest.version, dryRun }, latest.document);
    if (dryRun) {
      const view = (
        <>
          {base && <Diff lines={linesBetween(base, settings)} />}
          <ProblemList
            color="yellow"
            title="Valid, but probably not meant"
            problems={update.warnings.filter(({ path }) => isWithin(path, place.path(latest.document)))}
          />
          <Replay draft={place.draft!(latest.document, settings)} />
        </>
      );
      return setChecked({ draft, name, view });
    }
    onSaved?.(update);
    void reloadAll();
    return outcomeOf(update, place.path(latest.document)) ?? close();
  }
  const { run, busy, error, result } = useAction(async (step: () => unknown) => (await step()) as ReactNode);
  const form = useRef<HTMLFormElement>(null);
  // The dialog may be taller than the screen.
  useEffect(() => {
    if (error ?? preview)
      form.current
        ?.querySelector('[aria-invalid=true], [role=alert], [data-preview]')
        ?.scrollIntoView({ block: 'center' });
  }, [error, preview]);
  if (result) return <Outcome close={close}>{result}</Outcome>;

  const problems = problemsOf(error).map((problem) => {
    // A line from the API is one of a text that the person never saw.
    if (problem.path.length === 0) return problem;
    if (!isWithin(problem.path, root)) return { ...problem, line: null, elsewhere: true };
    const path = problem.path.slice(root.length);
    return { ...problem, path, line: text === undefined ? null : lineOf(text, path) };
  });
  const shown = typeof draft === 'string' ? [] : fields.filter(({ when }) => !when || when(draft));
  const problemsAt = ({ key }: Field) =>
    problems.filter((problem) => !('elsewhere' in problem) && isWithin(problem.path, key.split('.')));
  const placed = new Set(shown.flatMap(problemsAt));
  const conflict = error instanceof ChangedElsewhere ? error : undefined;

  return (
    <form
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        run(() => submit(seen));
      }}
    >
      <Stack gap="sm">
        {intro}
        {naming && (
          <TextInput
            label={naming.label}
            description={naming.hint}
            required
            withAsterisk={false}
            autoComplete="off"
            data-autofocus
            value={name}
            error={conflict && 'This name is taken. Choose another.'}
            onChange={(event) => setName(event.currentTarget.value)}
          />
        )}
        {fields.length > 0 && (
          <SegmentedControl
            aria-label="Edit as"
            size="xs"
            data={[
              { value: 'fields', label: 'Main settings' },
              { value: 'yaml', label: 'All settings, as YAML' },
            ]}
            value={text === undefined ? 'fields' : 'yaml'}
            onChange={(view) => run(() => showAs(view))}
          />
        )}
        {typeof draft === 'string' ? (
          <Textarea
            label="Settings, as in toolgate.yaml"
            description="Comments are not kept."
            rows={Math.min(Math.max(draft.split('\n').length + 1, 8), 18)}
            resize="vertical"
            wrap="off"
            spellCheck={false}
            styles={monospace}
            value={draft}
            onChange={(event) => set(event.currentTarget.value)}
          />
        ) : (
          shown.map((field) => (
            <FieldInput
              key={field.key}
              field={field}
              settings={draft}
              error={sentences(problemsAt(field))}
              onChange={set}
            />
          ))
        )}
        <ProblemList color="red" title="Nothing was saved" problems={problems.filter((each) => !placed.has(each))} />
        {problems.length === 0 && !conflict && <Problem error={error} />}
        {conflict && !naming && (
          <Conflict
            lines={linesBetween(seen, conflict.theirs)}
            resolve={(keepMine) => {
              setSeen(conflict.theirs);
              setChecked(undefined);
              run(() =>
                keepMine
                  ? submit(conflict.theirs)
                  : set(text === undefined ? (conflict.theirs ?? {}) : textOf(conflict.theirs)),
              );
            }}
          />
        )}
        {!conflict && preview && (
          <Stack gap="sm" data-preview>
            {preview}
          </Stack>
        )}
        <Footer close={close}>
          <Button type="submit" loading={busy}>
            {place.draft && !preview ? 'Preview' : 'Save'}
          </Button>
        </Footer>
      </Stack>
    </form>
  );
}

const Conflict = ({ lines, resolve }: { lines: string[]; resolve: (keepMine: boolean) => void }) => (
  <Alert color="yellow" title="This was changed elsewhere meanwhile">
    <Stack gap="xs">
      Nothing of yours is saved yet. The other change:
      <Diff lines={lines} />
      <Buttons>
        <Button variant="default" size="xs" onClick={() => resolve(false)}>
          Start again from theirs
        </Button>
        <Button variant="default" size="xs" onClick={() => resolve(true)}>
          Overwrite it with mine
        </Button>
      </Buttons>
    </Stack>
  </Alert>
);
