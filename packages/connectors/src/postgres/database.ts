import type { Table } from '@toolgate/sql-guard';
import pg from 'pg';
import { Declined, Trouble } from '../kit/trouble.ts';

const CONNECT_MS = 4000;
const MAX_CONNECTIONS = 8;
const QUERY_CANCELED = '57014';
/** Connection, sign-in, unknown database, resources and shutdown: nothing that another statement would cure. */
const outage = /^(08|28|3D|53|57P|58)/;

const quoted = (name: string) => (/^[a-z_][a-z\d_]*$/.test(name) ? name : pg.escapeIdentifier(name));

function superuserRefused(database: string, tables: Table[]): Trouble {
  const schemas = [...new Set(tables.map(({ schema }) => quoted(schema)))];
  const sql = [
    "CREATE ROLE toolgate_reader LOGIN PASSWORD 'choose one';",
    `GRANT CONNECT ON DATABASE ${quoted(database)} TO toolgate_reader;`,
    ...schemas.map((schema) => `GRANT USAGE ON SCHEMA ${schema} TO toolgate_reader;`),
    ...tables.map(({ schema, name }) => `GRANT SELECT ON ${quoted(schema)}.${quoted(name)} TO toolgate_reader;`),
  ];
  const message = `refuses to sign in to its database as a superuser. An admin can make a proper role with: ${sql.join(' ')} Then put that role's address in the secret`;
  return new Trouble('unavailable', message);
}

/** Runs work in transactions that can change nothing, and that leave nothing behind on their connection. */
export class Database {
  readonly #pool: pg.Pool;
  readonly #config: pg.ClientConfig;
  readonly #begin: string;

  constructor(private readonly settings: { url: string; schema: string; timeout: number }) {
    const { url, schema, timeout } = settings;
    this.#config = {
      connectionString: url,
      connectionTimeoutMillis: CONNECT_MS,
      application_name: 'toolgate',
      keepAlive: true,
    };
    const config = this.#config;
    // The pool's own limit also counts the wait for a free connection, so connecting gets a shorter one.
    const Client = class extends pg.Client {
      constructor() {
        super(config);
        // A connection that breaks also fails whatever is using it.
        this.on('error', () => undefined);
      }
    };
    this.#pool = new pg.Pool({ Client, max: MAX_CONNECTIONS, connectionTimeoutMillis: timeout + CONNECT_MS }).on(
      'error',
      () => undefined,
    );
    // The first three make the database read a statement as the guard did.
    this.#begin = `BEGIN READ ONLY;
      SET LOCAL standard_conforming_strings = on;
      SET LOCAL client_encoding = 'UTF8';
      SET LOCAL search_path = pg_catalog, ${pg.escapeIdentifier(schema)}, pg_temp;
      SET LOCAL statement_timeout = ${Math.ceil(timeout)};
      SET LOCAL DateStyle = ISO;
      SET LOCAL extra_float_digits = 3;
      SELECT bool_or(rolsuper) AS superuser, current_database() AS database, pg_backend_pid() AS pid
      FROM pg_roles WHERE rolname IN (session_user, current_user)`;
  }

  /** `tables` are those that the advice for a superuser may name. */
  async read<T>(
    tables: Table[],
    signal: AbortSignal | undefined,
    work: (client: pg.PoolClient) => Promise<T>,
  ): Promise<T> {
    let client: pg.PoolClient | undefined;
    let cancel: (() => void) | undefined;
    try {
      client = await this.#pool.connect();
      const results = (await client.query(this.#begin)) as unknown as pg.QueryResult<{
        superuser: boolean;
        database: string;
        pid: number;
      }>[];
      const { superuser, database, pid } = results.at(-1)!.rows[0]!;
      if (superuser) throw superuserRefused(database, tables);
      signal?.throwIfAborted();
      signal?.addEventListener('abort', (cancel = () => void this.#cancel(pid)));
      return await work(client);
    } catch (error) {
      throw this.#explained(error as Error, Boolean(client));
    } finally {
      if (cancel) signal?.removeEventListener('abort', cancel);
      const rolledBack = await client?.query('ROLLBACK').catch(() => undefined);
      // A cancellation that is still on its way must not hit the next caller.
      client?.release(!rolledBack || signal?.aborted);
    }
  }

  async #cancel(pid: number): Promise<void> {
    const client = new pg.Client(this.#config).on('error', () => undefined);
    await client
      .connect()
      .then(() => client.query('SELECT pg_catalog.pg_cancel_backend($1)', [pid]))
      // The statement's timeout ends it in any case.
      .catch(() => undefined);
    await client.end();
  }

  #explained(error: NodeJS.ErrnoException, connected: boolean): Error {
    if (error instanceof Trouble || error instanceof Declined) return error;
    if (!connected || !(error instanceof pg.DatabaseError) || outage.test(error.code ?? '')) {
      return new Trouble('unavailable', `cannot use its database: ${error.message || error.code}`);
    }
    if (error.code !== QUERY_CANCELED)
      return new Declined([`PostgreSQL: ${error.message}.`, error.hint].filter(Boolean).join(' '));
    return new Trouble(
      'timeout',
      `stopped the statement after ${this.settings.timeout} ms. A narrower one may be quicker`,
    );
  }
}
