import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useState } from 'react';
import { asOptions, Choice } from '../activity/choice.tsx';
import { severityColors } from '../alerts/words.tsx';
import { type Settings, settingsAt } from '../config/document.ts';
import { useConfig } from '../config/place.ts';
import { TaskForm } from '../parts/task.tsx';
import { type Field, kinds } from './kinds.ts';
import { isSecret, saveDestination, secretNameIn } from './save.ts';

const alertEvents = ['created', 'escalated', 'updated', 'acknowledged', 'resolved'].map((change) => `alert.${change}`);
const approvalEvents = ['approval.requested', 'approval.decided'];
const types = Object.fromEntries(Object.entries(kinds).map(([type, { label }]) => [type, label]));

function Input({ field, before, onGateway }: { field: Field; before?: Settings; onGateway: boolean }) {
  const { key: name, label, example, optional, options } = field;
  const value = before?.[name] as string | string[] | undefined;
  const input = { name, label, required: !optional, placeholder: example };
  if (options) return <Choice name={name} label={label} options={asOptions(options)} defaultValue={value} />;
  if (!isSecret(field, before))
    return <TextInput {...input} defaultValue={Array.isArray(value) ? value.join(', ') : value} />;
  if (onGateway)
    return (
      <TextInput
        {...input}
        placeholder="MY_SECRET"
        description="The name of a secret on the gateway."
        defaultValue={secretNameIn(value)}
      />
    );
  return (
    <TextInput
      {...input}
      type="password"
      autoComplete="off"
      required={!optional && !value}
      description={
        value ? 'Leave it empty to keep it. A new address needs it again.' : 'Stored encrypted, and never shown again.'
      }
    />
  );
}

export function DestinationForm(props: { name?: string; before?: Settings; close: () => void }) {
  const { before } = props;
  const config = useConfig(['notifications']);
  const [type, setType] = useState((before?.type as string | undefined) ?? 'slack');
  const [viaGateway, setViaGateway] = useState(before?.via === 'gateway');
  const written = (before?.events as string[] | undefined) ?? [];
  const [events, setEvents] = useState(written);
  const { fields, isSiem } = kinds[type]!;
  const offered = isSiem || type === 'pagerduty' ? alertEvents : [...alertEvents, ...approvalEvents];
  const onGateway = viaGateway && type !== 'mail';

  async function save(typed: (name: string) => string | undefined) {
    const name = props.name ?? typed('name') ?? '';
    if (!before && settingsAt(config.data?.document, 'notifications', name))
      throw new Error(`There is already a destination named ${name}. Choose another name.`);
    const chosen = events.filter((event) => offered.includes(event));
    const settings = {
      type,
      minSeverity: typed('minSeverity'),
      ...(String(chosen) !== String(written) && { events: chosen.length > 0 ? chosen : undefined }),
      auditStream: typed('auditStream') ? true : undefined,
      via: onGateway ? 'gateway' : undefined,
      group: typed('group'),
    };
    await saveDestination({ name, before, settings, fields, typed });
  }

  return (
    <TaskForm verb="Save" run={save} close={props.close}>
      {!before && (
        <SimpleGrid cols={2}>
          <TextInput name="name" label="Name" placeholder="on-call" required data-autofocus />
          <Choice label="Type" options={types} value={type} onChoose={setType} />
        </SimpleGrid>
      )}
      {type !== 'mail' && (
        <Checkbox
          label="Deliver through a gateway, to a receiver inside your network"
          checked={viaGateway}
          onChange={() => setViaGateway(!viaGateway)}
        />
      )}
      {onGateway && (
        <TextInput
          name="group"
          label="Gateway group"
          placeholder="default"
          defaultValue={before?.group as string | undefined}
        />
      )}
      {fields.map((field) => (
        <Input
          key={`${type} ${field.key} ${isSecret(field, before) && onGateway}`}
          field={field}
          before={before}
          onGateway={onGateway}
        />
      ))}
      <Choice
        name="minSeverity"
        label="Least severity of alerts"
        options={{ '': 'As usual for this type', ...asOptions(Object.keys(severityColors)) }}
        defaultValue={before?.minSeverity as string | undefined}
      />
      <Checkbox.Group
        label="Events"
        description="With none ticked, it takes the usual ones for its type."
        value={events}
        onChange={setEvents}
      >
        <SimpleGrid cols={2} spacing="xs" mt="xs">
          {offered.map((event) => (
            <Checkbox key={event} value={event} label={event} />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
      {isSiem && (
        <Checkbox
          name="auditStream"
          label="Also send every audit event from now on"
          defaultChecked={!!before?.auditStream}
        />
      )}
    </TaskForm>
  );
}
