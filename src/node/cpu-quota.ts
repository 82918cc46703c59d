import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';

/**
 * The cores' worth of time that this process's control groups allow; infinite if they set no limit.
 * Node 20 does not take this into account, and threads beyond a quota only get throttled.
 */
export function cpuQuota(root = '/'): number {
  const read = (path: string): string => {
    try {
      return readFileSync(join(root, path), 'utf8').trim();
    } catch {
      // There is no such group, or a sandbox keeps it from us.
      return '';
    }
  };
  const limitOf = (group: string): number => {
    const unified = read(`sys/fs/cgroup${group}/cpu.max`);
    const legacy = (name: string): string => read(`sys/fs/cgroup/cpu${group}/cpu.cfs_${name}_us`);
    const [quota, period] = unified ? unified.split(' ') : [legacy('quota'), legacy('period')];
    const cores = Number(quota) / Number(period);
    const own = cores > 0 ? cores : Number.POSITIVE_INFINITY;
    return group === '/' ? own : Math.min(own, limitOf(dirname(group)));
  };
  const groups = read('proc/self/cgroup').matchAll(/^\d+:(?:|(?:[^:\n]*,)?cpu(?:,[^:\n]*)?):(\/.*)$/gm);
  return Math.min(...Array.from(groups, ([, group]) => limitOf(group)));
}
