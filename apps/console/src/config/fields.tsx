import { NativeSelect, Switch, TagsInput, Textarea, TextInput } from '@mantine/core';
import useSWR from 'swr';
import type { ReactNode } from 'react';
import { optionsOf } from '../parts/choices.ts';
import { type Settings, valueAt, withValue } from './document.ts';

export interface Field {
  /** With dots for a key within a key. */
  key: string;
  label: string;
  hint?: string;
  /** By default one line of text. `words` and `lines` are lists, and `code` is text of several lines. */
  kind?: 'words' | 'lines' | 'code' | 'switch';
  /** By value. The empty one stands for leaving the key out. */
  choices?: Record<string, string>;
  /** Asked for when the field is shown. */
  suggestions?: () => string[] | Promise<string[]>;
  placeholder?: string;
  when?: (settings: Settings) => unknown;
}

export const monospace = { input: { fontFamily: 'var(--mantine-font-family-monospace)' } };

/** For `choices` that are their own labels. */
export const plainly = (values: string[]) => Object.fromEntries(values.map((value) => [value, value]));

function fits({ kind }: Field, value: unknown): boolean {
  if (value === undefined || kind === 'switch') return true;
  if (kind === 'words' || kind === 'lines')
    return Array.isArray(value) && value.every((item) => typeof item === 'string' && !item.includes('\n'));
  return typeof value !== 'object';
}

interface Props {
  field: Field;
  settings: Settings;
  error: ReactNode;
  onChange: (settings: Settings) => void;
}

/** An emptied field removes its key. Keys that have no field stay as they are. */
export function FieldInput({ field, settings, error, onChange }: Props) {
  const { key, label, hint, kind, choices, suggestions, placeholder } = field;
  const { data: suggested } = useSWR(suggestions && ['suggestions', key], () => suggestions!());
  const value = valueAt(settings, key.split('.'));
  const set = (next: unknown) => onChange(withValue(settings, key.split('.'), next || undefined));
  const common = { label, description: hint, error };
  if (!fits(field, value)) return <TextInput {...common} disabled value="Set on the YAML tab" />;
  if (kind === 'switch')
    return <Switch {...common} checked={value === true} onChange={(event) => set(event.currentTarget.checked)} />;
  const list = (value ?? []) as string[];
  if (kind === 'words') {
    return (
      <TagsInput
        {...common}
        placeholder={list.length > 0 ? undefined : placeholder}
        data={suggested}
        limit={20}
        comboboxProps={{ withinPortal: false }}
        withScrollArea={false}
        // Scopes that differ only in case are different scopes.
        isDuplicate={(word, words) => words.includes(word)}
        value={list}
        onChange={(words) => set(words.length > 0 && words)}
      />
    );
  }
  const text = kind === 'lines' ? list.join('\n') : String((value as string | undefined) ?? '');
  const input = {
    ...common,
    value: text,
    onChange: ({ currentTarget: { value: typed } }: { currentTarget: { value: string } }) =>
      set(typed && kind === 'lines' ? typed.split('\n') : typed),
  };
  if (choices)
    return <NativeSelect {...input} data={optionsOf(text in choices ? choices : { [text]: text, ...choices })} />;
  if (kind)
    return (
      <Textarea {...input} placeholder={placeholder} rows={3} resize="vertical" spellCheck={false} styles={monospace} />
    );
  return <TextInput {...input} placeholder={placeholder} autoComplete="off" />;
}
