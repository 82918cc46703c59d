export * from '../../../dist/report/display.js';
