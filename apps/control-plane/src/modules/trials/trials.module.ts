import type { Module } from '../../module.ts';
import { AbilityResolver } from './ability.resolver.ts';
import { TrialResolver } from './trial.resolver.ts';

export const trialsModule: Module = { resolvers: [TrialResolver, AbilityResolver] };
