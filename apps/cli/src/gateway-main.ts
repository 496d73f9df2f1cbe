import { addAidCommands } from './program/aid-commands.ts';
import { addGatewayCommands } from './program/gateway-commands.ts';
import { emptyProgram, run } from './program/run.ts';

// The program of the gateway-only package.
await run((json) => {
  const program = emptyProgram(json);
  addGatewayCommands(program);
  addAidCommands(program);
  return program;
});
