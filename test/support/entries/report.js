export * from '../../../dist/report/index.js';
