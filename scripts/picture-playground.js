// Takes docs/playground.png. It needs a build, Chromium, and MNIST's gzipped files in $STEEPEST_TEST_DATA/mnist.

import { launchChromium, serve } from '../test/support/browser.js';
import { DIGITS, draw, startPlayground, status, trainIn } from '../test/support/playground.js';

const mirror = await serve({ folder: process.env.STEEPEST_TEST_DATA });
const server = await startPlayground(mirror.url);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 808 } });
  await page.goto(server.url);
  await page.getByRole('button', { name: 'MNIST' }).click();
  await page.getByText('60,000 images').waitFor();
  await status(page, /^Ready/);
  await page.getByRole('spinbutton', { name: 'Epochs' }).fill('10');
  await trainIn(page);
  await draw(page, DIGITS[3], { left: 0.1, top: 0.16, side: 0.66 });
  await page.locator('#prediction', { hasText: '3' }).waitFor();
  await page.screenshot({ path: 'docs/playground.png' });
} finally {
  await browser.close();
  server.close();
  mirror.close();
}
