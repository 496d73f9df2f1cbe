import {
  type AlertStatus,
  alertStatuses,
  type DetectorName,
  detectorNames,
  severities,
  type Severity,
} from '@toolgate/contracts';
import { ArgsType, Float, ID, InputType, Int, ObjectType } from 'type-graphql';
import { enumType } from '../../api/enums.ts';
import { Optional, Required } from '../../api/fields.ts';
import { Lock } from '../locks/lock.types.ts';
import { alertActions } from './alert.entity.ts';

export const DetectorEnum = enumType('Detector', 'What kind of thing was noticed.', detectorNames);
export const SeverityEnum = enumType('Severity', 'How urgent an alert is.', severities);
const StatusEnum = enumType('AlertStatus', 'Where an alert stands. The last two are closed.', alertStatuses);
const ActionEnum = enumType('AlertAction', 'What can happen to an alert.', alertActions);

@ObjectType({ description: 'An entry of an OWASP or MITRE ATLAS list that the activity is consistent with.' })
class AlertTag {
  @Required(String, '`owasp-llm`, `owasp-agentic`, `owasp-mcp` or `mitre-atlas`.') framework!: string;
  @Required(String, 'Ids differ between editions.') edition!: string;
  @Required(String, 'Such as `LLM10`.') id!: string;
  @Required(String, "The entry's title.") name!: string;
}

@ObjectType({ description: 'Points at an audit event.' })
class EvidenceEvent {
  @Required(String, 'Its time.') createdAt!: string;
  @Optional(ID, 'Pass it to `auditEvents` for the whole event.') callId?: string;
  @Optional(String, 'The tool that was called.') tool?: string;
  @Optional(ID, 'The gateway that recorded it.') gatewayId?: string;
  @Optional(Float, "Its place in that gateway's chain.") seq?: number;
}

@ObjectType({ description: 'The strongest thing that one detector saw.' })
class Observation {
  @Required(DetectorEnum, 'Which detector.') detector!: string;
  @Required(SeverityEnum, 'Of this observation alone.') severity!: string;
  @Required(String, 'In a sentence.') summary!: string;
  @Optional(Float, 'What was measured.') observed?: number;
  @Optional(Float, 'What the baseline expected.') usual?: number;
  @Optional(String, 'Of `observed` and `usual`.') unit?: string;
}

@ObjectType({ description: 'Why an alert was raised.' })
class AlertEvidence {
  @Required(String, "When the activity began, by the events' own times.") from!: string;
  @Required(String, 'When it was last seen.') to!: string;
  @Required([Observation], 'One for each detector, most severe first.') observations!: Observation[];
  @Required([EvidenceEvent], 'The first and the latest events behind it.') events!: EvidenceEvent[];
  @Required([String], 'What was used for the first time, as `tool:NAME` and `scope:NAME`.') firstUses!: string[];
  @Optional(String, 'What it is about besides an agent: `tool:NAME`, `server:NAME` or `gateway:ID`.') source!:
    | string
    | null;
  @Required([AlertTag], 'Its place in the common lists of threats.') tags!: AlertTag[];
}

@ObjectType({ description: 'Something that happened to an alert.' })
class AlertHistoryEntry {
  @Required(ActionEnum, 'What.') action!: string;
  @Required(String, 'When.') at!: string;
  @Required(ID, "A person's id, or `system`.") actor!: string;
  @Optional(String, 'Their address.') actorEmail!: string | null;
  @Optional(String, 'What they wrote.') note!: string | null;
}

@ObjectType({ description: 'Related findings about one agent, person, server or gateway.' })
export class Alert {
  @Required(ID, 'The same in every notification about it.') id!: string;
  @Required(DetectorEnum, 'That of its most severe observation.') detector!: DetectorName;
  @Required(SeverityEnum, 'It can rise as findings are added, and never falls.') severity!: Severity;
  @Required(ID, 'Its tenant.') tenantId!: string | null;
  @Optional(String, "The agent's name. Null if it is about a server or gateway.") agentId!: string | null;
  @Optional(ID, 'The person, if one is behind it.') userId!: string | null;
  @Optional(String, 'Their address.') userEmail!: string | null;
  @Required(String, "When it was noticed, by the events' own times.") raisedAt!: string;
  @Required(String, 'What was observed against what is usual, in a sentence.') summary!: string;
  @Required(AlertEvidence, 'Why it was raised.') evidence!: AlertEvidence;
  @Required(StatusEnum, 'Where it stands.') status!: AlertStatus;
  @Required(String, 'Its page in the console.') url!: string | null;
  @Optional(ID, 'Who looks into it.') assigneeId!: string | null;
  @Optional(String, 'Their address.') assigneeEmail!: string | null;
  @Optional(Date, 'When it was resolved or suppressed.') closedAt!: Date | null;
  @Optional(Lock, 'The lock that contains it, while that is in force.') lock!: Lock | null;
  @Required([AlertHistoryEntry], 'The latest 100 things that happened to it, oldest first.')
  history!: AlertHistoryEntry[];
  @Required(Float, "The tenant's `revision` at its latest change.") revision!: number;
}

@InputType({ description: 'Which alerts to read. An alert must match every field that is given.' })
export class AlertFilter {
  @Optional([StatusEnum], 'Only those with one of these statuses.') status?: AlertStatus[] | null;
  @Optional(SeverityEnum, 'Only those at least this severe.') minSeverity?: Severity | null;
  @Optional(DetectorEnum, 'Only those whose `detector` this is.') detector?: DetectorName | null;
  @Optional(String, "Only this agent's.") agentId?: string | null;
  @Optional(ID, 'Only those about this person.') userId?: string | null;
  @Optional(ID, 'Only those assigned to this person.') assigneeId?: string | null;
  @Optional(Date, 'Only those raised from this time on.') from?: Date | null;
  @Optional(Date, 'Only those raised before this time.') to?: Date | null;
  @Optional(Float, 'Only those raised or changed after this `revision`.') changedSince?: number | null;
}

@ArgsType()
export class AlertArgs {
  @Required(ID, "The alert's id.") id!: string;
}

@ArgsType()
export class NotedArgs extends AlertArgs {
  @Optional(String, "For the alert's history. It enters neither the audit log nor a notification.") note?:
    | string
    | null;
}

@ArgsType()
export class AssignArgs extends NotedArgs {
  @Optional(String, 'A name in the config, an address or an id. By default you.') user?: string | null;
  @Required(Boolean, 'Takes it from whoever has it, in place of `user`.') nobody: boolean = false;
}

@ArgsType()
export class SuppressArgs extends NotedArgs {
  @Required(String, 'For how long, such as `12h`; at most `90d`.') expiresIn!: string;
}

@ArgsType()
export class ContainArgs extends NotedArgs {
  @Required(Boolean, 'Has a person confirm each call, in place of stopping it.') confirm: boolean = false;
  @Required(Boolean, "For everyone whom the agent serves, and not only the alert's person.") wholeAgent: boolean =
    false;
  @Optional(String, 'For how long, such as `2h`. By default until it is released.') expiresIn?: string | null;
}

@ObjectType({ description: 'An alert that was just contained or released.' })
export class Containment {
  @Required(Alert, 'As it stands now.') alert!: Alert;
  @Required([Lock], 'Other locks that stop the same calls.') coveredBy!: Lock[];
  @Required(Float, 'Pass it to `unconfirmedGateways` to see where the change does not hold yet.') serial!: number;
}

@ObjectType({ description: "The state of a tenant's alerts." })
export class AlertsChange {
  @Required(Int, 'How many are open.') open!: number;
  @Required(Float, 'Rises with each change. Pass the one before as `changedSince` to see what changed.')
  revision!: number;
}
