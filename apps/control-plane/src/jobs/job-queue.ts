import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@toolgate/contracts';
import { redisTlsOf } from '@toolgate/serving';
import { createPostgresBackend, Queue, runMigrations, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import pg from 'pg';
import type { Logger } from 'pino';
import { connectionTo } from '../database/connection.ts';
import type { Backlog, Job, Task } from '../module.ts';
import { dispatch } from './dispatch.ts';
import type { JobObserver } from './observe-jobs.ts';

/** BullMQ waits for a store that is away, which must not hold up a shutdown. */
const CLOSE_MS = 2000;
const jobOptions = { attempts: 3, backoff: { type: 'fixed', delay: 5000 }, removeOnComplete: 20, removeOnFail: 100 };
/** A task's id is its key only for this long, so a job that a killed worker held does not block its successor. */
const SAME_TASK_MS = 10_000;

export interface QueueOptions {
  databaseUrl: string;
  redisUrl?: string;
  log: Logger;
  observe: JobObserver;
}

export interface Work {
  jobs: Job[];
  backlogs: Backlog[];
}

export interface JobQueue {
  schedule(): Promise<void>;
  close(): Promise<void>;
}

type Processor = (job: { name: string; data: Task }) => Promise<void>;

async function inPostgres(url: string, queues: number, onError: (error: Error) => void) {
  const onConnect = (client: pg.ClientBase) => client.on('error', onError).query('SET search_path TO bullmq');
  // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, whatever its types say
  const connection = new pg.Pool({ ...connectionTo(url), max: 3 + queues, onConnect }).on('error', onError);
  // Each queue and worker listens to it.
  connection.setMaxListeners(0);
  try {
    const client = await connection.connect();
    await runMigrations(client).finally(() => client.release());
  } catch (error) {
    await connection.end();
    throw error;
  }
  return {
    open: (name: string, processor: Processor, concurrency: number) => ({
      queue: new Queue(name, { connection }, createPostgresBackend),
      worker: new Worker(name, processor, { connection, concurrency }, createPostgresBackend),
    }),
    disconnect: () => void connection.end(),
  };
}

async function inRedis(url: string, onError: (error: Error) => void) {
  const options = { ...redisTlsOf(url), maxRetriesPerRequest: null, lazyConnect: true };
  const connection = new Redis(url, options).on('error', onError);
  await connection.connect().catch((cause: unknown) => {
    connection.disconnect();
    throw new Error('Redis does not answer at REDIS_URL.', { cause });
  });
  return {
    open: (name: string, processor: Processor, concurrency: number) => ({
      queue: new Queue(name, { connection }),
      worker: new Worker(name, processor, { connection, concurrency }),
    }),
    disconnect: () => connection.disconnect(),
  };
}

const asJob = (task: Task) => ({
  name: 'task',
  data: task,
  opts: { jobId: `${task.id}.${Math.floor(Date.now() / SAME_TASK_MS)}`, removeOnComplete: true, removeOnFail: true },
});

export async function openJobQueue({ jobs, backlogs }: Work, options: QueueOptions): Promise<JobQueue> {
  const { databaseUrl, redisUrl, log, observe } = options;
  const onError = (error: Error) => log.debug(`The job queue is reconnecting: ${error.message}`);
  const store = await (redisUrl ? inRedis(redisUrl, onError) : inPostgres(databaseUrl, 1 + backlogs.length, onError));
  const opened: { close(): Promise<void> }[] = [];

  function open(name: string, concurrency: number, run: Processor) {
    const processor: Processor = (job) =>
      observe(name === 'upkeep' ? job.name : name, () => run(job)).catch((error: unknown) => {
        log.warn(`The ${name} job ${job.name} failed: ${messageOf(error)}`);
        throw error;
      });
    const { queue, worker } = store.open(`toolgate-${name}`, processor, concurrency);
    opened.push(worker.on('error', onError), queue.on('error', onError));
    return queue;
  }

  // A job that this release lacks belongs to a newer replica, which will get a later run.
  const upkeep = open('upkeep', 1, async ({ name }) => jobs.find((job) => job.name === name)?.run());

  const closing = new AbortController();
  const dispatchers = backlogs.map((backlog) => {
    const queue = open(backlog.name, backlog.concurrency, ({ data }) => backlog.run(data));
    return dispatch(backlog, (tasks) => queue.addBulk(tasks.map(asJob)), closing.signal, log);
  });

  return {
    async schedule() {
      const scheduled = await upkeep.getJobSchedulers();
      for (const { name, everyMs } of jobs) {
        if (scheduled.some(({ key, every }) => key === name && Number(every) === everyMs)) continue;
        await upkeep.upsertJobScheduler(name, { every: everyMs }, { name, opts: jobOptions });
      }
    },
    async close() {
      closing.abort();
      const closed = Promise.allSettled([...dispatchers, ...opened.map((part) => part.close())]);
      await Promise.race([closed, sleep(CLOSE_MS, null, { ref: false })]);
      store.disconnect();
    },
  };
}
