// Loaded into the control planes that many tests share, where hashing passwords at full cost would take much of the run.
import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';

const { scrypt } = crypto;
crypto.scrypt = (password, salt, length, options, done) =>
  scrypt(password, salt, length, { ...options, N: Math.min(options.N, 256) }, done);
syncBuiltinESMExports();
