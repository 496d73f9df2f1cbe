import { cutAlias, type ItemKind, type Refusal } from '@toolgate/contracts';
import { matches, maySee, patternOfTemplate, type Target } from '@toolgate/policy';
import { LRUCache } from 'lru-cache';
import type { Locks } from '../locks/locks.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import { awaitsFirstUse, CONNECT_TOOL, firstUseRefusal } from './first-use.ts';
import type { Pinned } from './pinned.ts';
import { type Standing, standingOf } from './standing.ts';
import { serversOf, type Viewer } from './viewer.ts';

/** A refusal still names the target where there is one, for the audit log. */
export type Resolution =
  | { target: Target; pinned?: Pinned; refusal?: undefined }
  | { target?: Target; pinned?: Pinned; refusal: Refusal };

/** The same for what is hidden as for what does not exist. */
export const unknown = (kind: ItemKind, name: string): Refusal => ({
  code: 'UNKNOWN_TOOL',
  text: `Unknown ${kind}: ${name.slice(0, 200)}. List them again and use one from that list.`,
});

export const quarantined = ({ displayName }: Target): Refusal => ({
  code: 'TOOL_QUARANTINED',
  text: `${displayName} is quarantined: its definition is new, has changed, was flagged or cannot be checked, or it gave a wrong result in a test. The call was not run. Ask an admin to review it.`,
});

export const locked = (name: string, mayHaveRun = false): Refusal => ({
  code: 'LOCKED',
  text: `An administrator has locked this caller's access to ${name}. ${mayHaveRun ? 'The call was cancelled, but may have run.' : 'The call was not run.'} Tell the user; repeating it will not help.`,
  mayHaveRun,
});

/** What a cache entry takes beside its key. */
const ENTRY_BYTES = 128;

/** Finds what a name or URI means for one caller. It routes by table, never by trusting a name's shape. */
export class Resolver {
  /** Which server showed a URI to a caller, since URIs carry no alias. */
  readonly #shownBy = new LRUCache<string, string>({
    maxSize: 8_000_000,
    sizeCalculation: (_, key) => key.length + ENTRY_BYTES,
  });

  constructor(
    private readonly upstreams: Upstreams,
    private readonly locks: Locks,
  ) {}

  /** Only a caller who could otherwise use it learns of a lock. */
  resolve(viewer: Viewer, kind: ItemKind, name: string): Resolution {
    const resolution = this.#find(viewer, kind, name);
    const { target, pinned, refusal } = resolution;
    const isLocked = target && refusal?.code !== 'UNKNOWN_TOOL' && this.locks.stops(viewer.caller, target.server);
    return isLocked ? { target, pinned, refusal: locked(target.displayName) } : resolution;
  }

  #find(viewer: Viewer, kind: ItemKind, name: string): Resolution {
    if (kind === 'resource' || kind === 'template') return this.#resolveUri(viewer, kind, name);
    const { snapshot, scope, caller } = viewer;
    const offer = scope === undefined ? snapshot.offerListedAs(kind, name) : snapshot.offer(scope, kind, name);
    if (!offer) return this.#resolveUnregistered(viewer, kind, name);
    const { target, pinned, item } = offer;
    const standing = standingOf(offer, this.upstreams.get(item.server));
    if (!target || standing === 'absent' || !maySee(caller.grants, target.entry)) {
      return { target: target ?? undefined, refusal: unknown(kind, name) };
    }
    return standing === 'approved' ? { target, pinned } : { target, refusal: quarantined(target) };
  }

  noteShown({ caller, scope }: Viewer, server: string, uri: string): void {
    if (scope === undefined) this.#shownBy.set(`${caller.id} ${uri}`, server);
  }

  /** Something that no bundle has yet: it has just appeared, or its server has never been reached. */
  #resolveUnregistered(viewer: Viewer, kind: ItemKind, name: string): Resolution {
    const { snapshot, scope, caller } = viewer;
    for (const server of serversOf(viewer).filter((alias) => scope !== undefined || name.startsWith(cutAlias(alias)))) {
      const upstream = this.upstreams.get(server);
      const catalog = upstream?.server.catalog;
      const unreached = !catalog?.items && snapshot.offersOf(server).length === 0;
      const given =
        scope === undefined ? (name.startsWith(`${server}__`) ? name.slice(server.length + 2) : undefined) : name;
      const appeared = scope === undefined ? catalog?.findByDisplayName(kind, name) : catalog?.get(kind, name);
      const own = unreached ? given : appeared?.name;
      const target = own === undefined ? undefined : snapshot.policy.target(server, kind, own);
      const visible = target && maySee(caller.grants, target.entry);
      if (upstream && (visible || own === CONNECT_TOOL) && awaitsFirstUse(viewer, upstream))
        return { refusal: this.locks.stops(caller, server) ? locked(server) : firstUseRefusal(viewer, upstream) };
      if (!visible) continue;
      if (!unreached) return { target, refusal: quarantined(target) };
      const text = `The server ${server} is not running or has not been reached, so the call was not run. An admin can see why in its health.`;
      return { target, refusal: { code: 'UPSTREAM_UNAVAILABLE', text } };
    }
    return { refusal: unknown(kind, name) };
  }

  #resolveUri(viewer: Viewer, kind: 'resource' | 'template', uri: string): Resolution {
    const { snapshot, caller } = viewer;
    const shownBy = this.#shownBy.get(`${caller.id} ${uri}`);
    const [best, next] = serversOf(viewer)
      .flatMap((server) => snapshot.policy.target(server, kind, uri) ?? [])
      .filter(({ entry }) => maySee(caller.grants, entry))
      .map((target) => {
        const standing = this.#standingOfUri(viewer, target);
        const claim = target.server === shownBy ? 2 : standing === 'absent' ? 0 : 1;
        return { target, standing, rank: claim * 1e6 + target.pattern.length };
      })
      .sort((a, b) => b.rank - a.rank);
    if (!best) return { refusal: unknown('resource', uri) };
    if (best.rank === next?.rank) {
      const text = `Both ${best.target.server} and ${next.target.server} may offer this URI. List the resources again, or use /mcp/<alias>.`;
      return { refusal: { code: 'INVALID_ARGUMENTS', text } };
    }
    return best.standing === 'quarantined'
      ? { target: best.target, refusal: quarantined(best.target) }
      : { target: best.target };
  }

  /** That of its own definition, else of the templates that it fits. Most URIs have neither. */
  #standingOfUri({ snapshot }: Viewer, { server, kind, name }: Target): Standing {
    const upstream = this.upstreams.get(server);
    const offer = snapshot.offer(server, kind, name);
    if (!offer && upstream?.server.catalog.get(kind, name)) return 'quarantined';
    const own = offer ? standingOf(offer, upstream) : 'absent';
    if (own !== 'absent') return own;
    const templates = snapshot
      .offersOf(server, 'template')
      .filter(({ item }) => matches(patternOfTemplate(item.name), name));
    const standings = templates.map((template) => standingOf(template, upstream));
    return standings.includes('approved') ? 'approved' : standings.includes('quarantined') ? 'quarantined' : 'absent';
  }
}
