import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cpuQuota } from '../../dist/node/cpu-quota.js';
import { folderWith } from '../support/files.js';

for (const [name, files, cores] of [
  ['no control groups', {}, Infinity],
  ['no limit', { 'proc/self/cgroup': '0::/', 'sys/fs/cgroup/cpu.max': 'max 100000' }, Infinity],
  ['a container', { 'proc/self/cgroup': '0::/', 'sys/fs/cgroup/cpu.max': '150000 100000\n' }, 1.5],
  [
    'a tighter parent',
    {
      'proc/self/cgroup': '0::/a/b',
      'sys/fs/cgroup/a/cpu.max': '100000 100000',
      'sys/fs/cgroup/a/b/cpu.max': '400000 100000',
    },
    1,
  ],
  [
    'version 1',
    {
      'proc/self/cgroup': '5:cpuset:/x\n4:cpu,cpuacct:/docker/1f',
      'sys/fs/cgroup/cpu/cpu.cfs_quota_us': '200000',
      'sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000',
    },
    2,
  ],
]) {
  test(`the CPU quota is read: ${name}`, () => {
    assert.equal(cpuQuota(folderWith(files)), cores);
  });
}
