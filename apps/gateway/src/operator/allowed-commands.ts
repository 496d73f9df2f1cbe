import { commandLineOf, isSandboxed, type ServerConfig, ToolgateError } from '@toolgate/contracts';
import { split } from 'shlex';
import type { GatewaySettings } from '../settings.ts';
import { programOf } from './destination.ts';

/** `own` are the servers with the same command line in the operator's own config. */
export function checkCommand(config: ServerConfig, own: ServerConfig[], settings: GatewaySettings): void {
  const line = commandLineOf(config);
  const isAmong = (lines: string[]) => lines.some((allowed) => JSON.stringify(split(allowed)) === line);
  const { allowCommands, allowSandboxedCommands } = settings;
  const sandboxed = isSandboxed(config);
  if (isAmong(allowCommands) || (sandboxed && isAmong(allowSandboxedCommands))) return;
  // A bundle cannot take out of its sandbox what the operator's own file puts in one.
  if (own.some((each) => sandboxed || !isSandboxed(each))) return;
  if (isAmong(allowSandboxedCommands)) {
    throw new ToolgateError(
      'COMMAND_NOT_ALLOWED',
      `This ${programOf(config)} command line is allowed on this gateway only in a sandbox.`,
      'Remove trust: verified, or start the gateway with --allow-command for it.',
    );
  }
  const flag = sandboxed ? '--allow-sandboxed-command (or --allow-command, for either trust)' : '--allow-command';
  throw new ToolgateError(
    'COMMAND_NOT_ALLOWED',
    `This ${programOf(config)} command line is not allowed on this gateway.`,
    `Start the gateway with ${flag} and the whole line in quotes.`,
  );
}
