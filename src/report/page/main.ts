// The script inside a report. Without it the page still has all but its charts.

import { drawCharts } from './charts.js';
import { addCopyButton, fold, makeSortable, makeStackable, nameMarks } from './controls.js';

for (const table of document.querySelectorAll<HTMLTableElement>('table.sortable')) makeSortable(table);
for (const table of document.querySelectorAll<HTMLTableElement>('table:not(.matrix)')) fold(table);
for (const table of document.querySelectorAll<HTMLTableElement>('table.roomy')) makeStackable(table);
for (const matrix of document.querySelectorAll<SVGElement>('svg.marks')) nameMarks(matrix);
for (const block of document.querySelectorAll('pre')) addCopyButton(block);

// A canvas keeps the font and the colours that it was drawn with.
document.fonts.load('12px Inter').finally(drawCharts);
matchMedia('screen and (prefers-color-scheme: dark)').addEventListener('change', drawCharts);
