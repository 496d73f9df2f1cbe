export {
  allowedExtension,
  coversDemands,
  mayExtend,
  mayNeedApproval,
  narrowest,
  type Reach,
} from './approval/demands.ts';
export { Panel, type Seating, seatingOf, type StepUpNeed, type Vote } from './approval/panel.ts';
export { isRequester, type Terms } from './approval/seats.ts';
export { type Arguments, isObject, parseKeepingNumbers, WrittenNumber } from './arguments.ts';
export { budgetHolder } from './budget-holder.ts';
export { type Caller, type Grantor, grantorsOf, type Grants, grantsOf, isExternal } from './caller.ts';
export { confirmationOf, entryFor, riskRank, statusOf } from './classification.ts';
export { type Charge, type Circumstances, judge, type Judgement } from './judge.ts';
export { coversLock, holdsOn, lockedServers, locksPerson, mustConfirm } from './locks.ts';
export { judgePartly, type OpenCheck, type PartialJudgement, type Recall } from './partial/judge-partly.ts';
export { Withheld } from './partial/withheld.ts';
export { matches, patternOfTemplate } from './pattern.ts';
export { isAmong, type Person, personOf } from './person.ts';
export { Policy } from './policy.ts';
export { checkConfig, parseExpressions } from './review/check-config.ts';
export { unpinnedPackage } from './review/package-fetchers.ts';
export { checkArguments } from './review/check-arguments.ts';
export { reviewConfig } from './review/review-config.ts';
export { type Described, rateTool, suggestEntry } from './review/suggest.ts';
export type { Target } from './target.ts';
export { boundObjects, reaches } from './tenant-scope.ts';
export { namesOf } from './tool-index.ts';
export { guardsSql, prepareGuards } from './statements.ts';
export { anyScopesOf, heldScopes, maySee, visibilityChecks } from './visibility.ts';
