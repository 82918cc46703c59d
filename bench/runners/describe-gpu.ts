import { openDevice } from '../../dist/backends/webgpu/device.js';
import { printResult } from './job.js';

const { description, isSoftware } = await openDevice();
printResult({ description, isSoftware });
