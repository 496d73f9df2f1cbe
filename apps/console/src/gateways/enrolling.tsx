import { Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { api } from '../api.ts';
import { moment } from '../approvals/words.ts';
import { Note } from '../parts/cells.tsx';
import { durations, optionsOf } from '../parts/choices.ts';
import { ShownOnce } from '../parts/shown-once.tsx';
import { ActionButton } from '../parts/task.tsx';

async function enrol(field: (name: string) => string | undefined) {
  const { token, reusable, expiresAt } = await api.gateways.enroll({
    name: field('name') ?? '',
    group: field('group'),
    expiresIn: field('lifetime'),
    reusable: Boolean(field('reusable')),
  });
  return (
    <>
      <ShownOnce
        advice="Run this on the gateway’s machine. It is not shown again."
        secret={`toolgate gateway --token ${token}`}
      />
      <Note>
        The token works {reusable ? 'for any number of gateways' : 'once'}, until {moment(expiresAt)}. The gateway only
        dials out, and prints the address at which agents reach it.
      </Note>
    </>
  );
}

export const EnrolGateway = () => (
  <ActionButton
    label="Enrol a gateway"
    title="Enrol a gateway"
    verb="Make a token"
    needs="gateway:write"
    primary
    run={enrol}
  >
    <TextInput
      name="name"
      label="Name"
      placeholder="office"
      required
      withAsterisk={false}
      autoComplete="off"
      data-autofocus
    />
    <TextInput name="group" label="Group" description="It serves the servers of this group." placeholder="default" />
    <NativeSelect name="lifetime" label="The token works for" data={optionsOf(durations)} defaultValue="1d" />
    <Checkbox name="reusable" label="Let any number of gateways use it" description="For replicas that come and go." />
  </ActionButton>
);
