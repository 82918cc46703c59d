import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The compiled benchmark, with its generated data and latest results. Git ignores it. */
export const BUILD = import.meta.dirname;
export const ROOT = join(BUILD, '..');
export const DATA = join(BUILD, 'data-files');
/** Where the named sets are kept, so that PyTorch can read the same files as the command. */
export const DOWNLOADS: string = process.env.STEEPEST_CACHE || DATA;

/** Loads a package from `bench/peers`. Callers declare what they use of it, so that they compile without it. */
export const requirePeer: NodeJS.Require = createRequire(join(ROOT, 'bench/peers/package.json'));
