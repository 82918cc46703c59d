export * from '../../../dist/export/index.js';
