import { expect, test } from './fixtures.ts';
import { produceAndConsume } from './traffic.ts';

test('keys keep working from view to view, and in every list', async ({ app, lab }) => {
  const { page } = app;
  const region = (name) => page.getByRole('region', { name, exact: true });
  const filter = page.getByRole('combobox', { name: 'Filter' });
  const heading = app.details.getByRole('heading', { level: 2 });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // A view takes the focus before all that it shows has loaded.
  const copies = (text) =>
    expect(async () => {
      await press('ControlOrMeta+c');
      await expect.poll(() => app.clipboard(), { timeout: 1000 }).toMatch(text);
    }).toPass({ timeout: 30_000 });
  const applyFilter = async (text) => {
    await press('ControlOrMeta+f');
    await page.keyboard.type(text);
    await press('Enter');
    await app.frames.focus();
  };
  await produceAndConsume(lab, await app.startProxy(lab.address('sasl')));
  await expect(app.frames).toBeFocused();

  await test.step('each view takes the focus, and Ctrl+C copies what it shows', async () => {
    const views = [
      [2, app.steps, /^From the (client|broker): /],
      [3, region('Groups'), /^Rebalance\tWhat started it\t/],
      [4, app.records],
      [5, region('Versions'), /\nProduce[^\t]*\t0–\d+\t0–\d+\t\tv7 billing-worker\t/],
      [7, region('Overview'), /^API\tRequests\t/],
      [8, app.button('Check a login…')],
      [1, app.frames],
    ];
    for (const from of [app.frames, app.button('Export')]) {
      await from.focus();
      for (const [digit, target, text] of views) {
        await press(`ControlOrMeta+${digit}`);
        await expect(target).toBeFocused();
        if (text) await copies(text);
      }
    }
    const tabs = page.getByRole('tablist', { name: 'Views' });
    await tabs.getByRole('tab', { name: 'Frames' }).press('ArrowRight');
    await expect(app.steps).toBeVisible();
    await expect(tabs.getByRole('tab', { name: 'Handshake' })).toBeFocused();
  });

  await test.step('choosing a span, clearing the filter and comparing frames', async () => {
    await press('ControlOrMeta+7');
    const chart = page.getByRole('slider');
    await chart.press('Home');
    await copies(/^0 s to .* request/);
    await press('Escape');
    await expect(chart).toHaveAttribute('aria-valuetext', 'No span selected');
    await press('Home', 'Enter');
    await expect(app.frames).toBeFocused();
    await app.button('Clear the filter').press('Enter');
    await expect(filter).toBeFocused();

    await app.goToTop();
    await expect(heading).toContainText('request');
    await press('ControlOrMeta+d');
    await expect(page.getByText(/is marked/)).toBeVisible();
    await press('ArrowDown');
    await expect(heading).toContainText('response');
    await press('ControlOrMeta+d');
    await expect(region('Diff')).toBeFocused();
  });

  await test.step('a response that the filter hides keeps the place of its request', async () => {
    await applyFilter('direction == request');
    await expect(app.frames.getByRole('img', { name: 'From broker' })).toHaveCount(0);
    await app.goToTop();
    const selected = app.frames.getByRole('row', { selected: true });
    await press('ArrowDown', 'ArrowDown');
    await expect(selected).toHaveAttribute('aria-rowindex', '4');
    await press('ControlOrMeta+j');
    await expect(app.frames.locator('[data-place]')).toHaveAttribute('aria-rowindex', '4');
    await press('ControlOrMeta+7');
    await expect(region('Overview')).toBeFocused();
    await press('ControlOrMeta+1');
    await expect(app.frames.locator('[data-place]')).toHaveAttribute('aria-rowindex', '4');
    await press('ArrowDown');
    await expect(selected).toHaveAttribute('aria-rowindex', '5');
  });

  await test.step('the lists in the details copy their part, and close on Escape', async () => {
    await applyFilter('direction == request && api == Produce');
    await expect(app.rows(/\S/).filter({ hasNotText: 'Produce' })).toHaveCount(0);
    const lists = [
      ['Records', 'listbox', 'End', /^record-\d-x+$/],
      ['Fields', 'tree', 'Home', /^\d+$/],
      ['Fields', 'grid', 'Home', /^0000[\da-f]{4}$/],
    ];
    for (const [tab, role, key, text] of lists) {
      await app.goToTop();
      await app.details.getByRole('tab', { name: tab }).press('Enter');
      await expect(app.details.getByRole(role)).toContainText(/\w/);
      await app.details.getByRole(role).press(key);
      await copies(text);
      await press('Escape');
      await expect(app.details).toBeHidden();
      await expect(app.frames).toBeFocused();
    }
  });

  await test.step('the sidebar copies a line, and Escape leads back to all traffic', async () => {
    await app.scope('All traffic').press('ArrowDown');
    await copies(/^billing-worker /);
    await press('Escape');
    await expect(app.scope('All traffic')).toBeFocused();
    await expect(app.scope('All traffic')).toHaveAttribute('aria-current', 'true');
  });
});
