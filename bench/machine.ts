import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../dist/core/errors.js';
import type { ContenderName, Options } from './options.js';
import { BUILD, ROOT } from './paths.js';
import { type Argv, measuresMemory, outputOf } from './process.js';

export interface NodeBinary {
  readonly path: string;
  readonly version: string;
  readonly major: number;
}

type PeerName = Exclude<ContenderName, 'command' | 'library'>;

/** Each peer's title, and the packages that it needs, its own first. */
export const PEERS: Readonly<
  Record<PeerName, { title: string; from: 'python' | 'npm'; packages: string[] }>
> = {
  jax: { title: 'JAX', from: 'python', packages: ['jax', 'optax'] },
  torch: { title: 'PyTorch', from: 'python', packages: ['torch'] },
  sklearn: { title: 'scikit-learn', from: 'python', packages: ['scikit-learn', 'pandas', 'pyarrow'] },
  lightgbm: { title: 'LightGBM', from: 'python', packages: ['lightgbm', 'scikit-learn', 'pandas'] },
  catboost: { title: 'CatBoost', from: 'python', packages: ['catboost', 'scikit-learn', 'pandas'] },
  openpyxl: { title: 'openpyxl', from: 'python', packages: ['openpyxl', 'pandas'] },
  calamine: { title: 'calamine', from: 'python', packages: ['python-calamine', 'pandas'] },
  pillow: { title: 'Pillow', from: 'python', packages: ['pillow', 'scikit-learn'] },
  tfjs: { title: 'TF.js', from: 'npm', packages: ['@tensorflow/tfjs', '@tensorflow/tfjs-backend-wasm'] },
  jaxjs: { title: 'jax-js', from: 'npm', packages: ['@jax-js/jax'] },
  onnx: { title: 'ONNX Runtime', from: 'npm', packages: ['onnxruntime-node', 'onnx-proto'] },
};

/** What this computer has to run, and how to start each kind of process on it. */
export class Machine {
  /** Newest first. */
  readonly nodes: readonly NodeBinary[];
  readonly #options: Options;
  readonly #versions = new Map<PeerName, string | undefined>();

  constructor(options: Options) {
    this.#options = options;
    this.nodes = [...new Set(options.nodes)].map(findNode).sort((a, b) => b.major - a.major);
  }

  /** Whether a peer was asked for and is installed. */
  has(peer: PeerName): boolean {
    if (!this.#options.contenders.includes(peer)) return false;
    if (!this.#versions.has(peer)) this.#versions.set(peer, this.#findVersion(peer));
    return this.#versions.get(peer) !== undefined;
  }

  command(...args: string[]): Argv {
    return [this.nodes[0].path, join(ROOT, 'dist/command/steepest.js'), ...args];
  }

  runner(name: string, job: object, node: NodeBinary = this.nodes[0]): Argv {
    return [node.path, join(BUILD, `runners/${name}.js`), JSON.stringify(job)];
  }

  python(name: string, job: object): Argv {
    return [this.#options.python, join(ROOT, `bench/python/${name}.py`), JSON.stringify(job)];
  }

  /** The hardware, the runtimes, and the peers that were looked for since the last call. */
  takeDescription(): string {
    const peers = [...this.#versions];
    this.#versions.clear();
    const found = peers.flatMap(([peer, version]) => (version ? [`${PEERS[peer].title} ${version}`] : []));
    const missing = peers.flatMap(([peer, version]) => (version ? [] : [howToGet(peer)]));
    if (!measuresMemory) missing.push('GNU time (which measures memory)');
    const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
    return [
      `${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${memory}, ${type()} ${process.arch}.`,
      `${[...this.nodes.map(({ version }) => `Node ${version}`), ...found].join(', ')}.`,
      ...(missing.length > 0 ? [`Not found: ${missing.join('; ')}.`] : []),
    ].join(' ');
  }

  #findVersion(peer: PeerName): string | undefined {
    const { from, packages } = PEERS[peer];
    if (from === 'python') {
      const script =
        'import sys, importlib.metadata as m; print([m.version(name) for name in sys.argv[1:]][0])';
      return outputOf([this.#options.python, '-c', script, ...packages]);
    }
    const manifests = packages.map((name) => join(ROOT, 'bench/peers/node_modules', name, 'package.json'));
    return manifests.every(existsSync) ? JSON.parse(readFileSync(manifests[0], 'utf8')).version : undefined;
  }
}

function howToGet(peer: PeerName): string {
  const { title, from, packages } = PEERS[peer];
  return `${title} (\`${from === 'npm' ? 'npm run bench:peers' : `pip install ${packages.join(' ')}`}\`)`;
}

function findNode(path: string): NodeBinary {
  const version = outputOf([path, '--print', 'process.versions.node']);
  if (!version) throw new UsageError(`--node needs a Node binary, and ${path} is not one.`);
  return { path, version, major: Number.parseInt(version, 10) };
}
