export * from './air-gap.ts';
export * from './alert.ts';
export * from './approvals.ts';
export * from './audit-event.ts';
export * from './budgets.ts';
export * from './bundle.ts';
export * from './catalog.ts';
export type { AgentConfig, BudgetConfig, ClientConfig, RuleConfig } from './config/access.ts';
export type { StandIn } from './config/approvals.ts';
export {
  isPerUser,
  type DelegatedConfig,
  type OAuthClientConfig,
  type ServiceAuth,
  type TokenExchangeConfig,
} from './config/auth.ts';
export { within as withinSchema } from './config/access.ts';
export * from './config/config.ts';
export { addressOf, connectorOf, withSecrets } from './config/connector.ts';
export type { CanaryConfig, MaskKind } from './config/defences.ts';
export { detection as detectionSchema, type DetectorName, detectorNames } from './config/detection.ts';
export type { Entry } from './config/entry.ts';
export { keptFor, shortens } from './config/retention.ts';
export {
  type AlertChange,
  approvalEvents,
  type DestinationConfig,
  type EventType,
  PEOPLE,
  MAX_DESTINATIONS,
} from './config/notifications.ts';
export { defaultSandbox, type Endpoint, isSandboxed, parseEndpoint, type SandboxConfig } from './config/sandbox.ts';
export {
  alias as aliasSchema,
  DEFAULT_GROUP,
  isLoaderVariable,
  type ServerConfig,
  type Trust,
} from './config/server.ts';
export { type StepUpMethod, stepUpMethods } from './config/step-up.ts';
export { traceCauses, type TracingConfig } from './config/tracing.ts';
export {
  confirmations,
  DAY_MS,
  duration as durationSchema,
  name as nameSchema,
  risks,
  roleNames,
  secretName,
} from './config/values.ts';
export type { ClientTrust, Confirmation, RateLimit, Risk, RoleName, SecretRef, TextOrSecret } from './config/values.ts';
export { chunksOf, isLoopback, secretRef } from './config/values.ts';
export * from './credentials.ts';
export * from './delivery.ts';
export * from './errors.ts';
export * from './evidence.ts';
export * from './features.ts';
export { replicasOf } from './config/groups.ts';
export * from './locks.ts';
export * from './oauth.ts';
export * from './plane-event.ts';
export * from './plane-secrets.ts';
export * from './principal.ts';
export * from './recovery.ts';
export * from './refusals.ts';
export * from './rotation.ts';
export * from './rule-names.ts';
export * from './spans.ts';
export * from './sync.ts';
export * from './version.ts';
export * from './warnings.ts';
