const ASPECTS = { delivery: ['delivered', 'delivery'], payments: ['payments', 'paid', 'gas'] };

function tally(rows) {
  const totals = { messages: 0, delivered: 0, payments: 0n, 'paid (wei)': 0n };
  async function next() {
    const { value: row } = await rows.next();
    if (!row) return null;
    totals.messages += 1;
    totals.delivered += Number(row.delivered);
    totals.payments += BigInt(row.payments);
    totals['paid (wei)'] += BigInt(row.paid);
    return row;
  }
  return { totals, next };
}

/** Merges two streams that are ordered by id. Of each kind of difference it keeps a count and the first `examples`. */
export async function compareMessages(ourRows, theirRows, examples) {
  const [ours, theirs] = [tally(ourRows), tally(theirRows)];
  const kinds = ['only ours', 'only theirs', ...Object.keys(ASPECTS)];
  const differences = Object.fromEntries(kinds.map((kind) => [kind, { count: 0, examples: [] }]));
  const note = (kind, id, detail = '') => {
    if (differences[kind].count++ < examples) differences[kind].examples.push(`0x${id}${detail}`);
  };

  let [our, their] = await Promise.all([ours.next(), theirs.next()]);
  while (our || their) {
    if (!their || (our && our.id < their.id)) {
      note('only ours', our.id);
      our = await ours.next();
    } else if (!our || their.id < our.id) {
      note('only theirs', their.id);
      their = await theirs.next();
    } else {
      for (const [kind, fields] of Object.entries(ASPECTS)) {
        const unlike = fields.filter((field) => our[field] !== their[field]);
        const details = unlike.map((field) => ` ${field}: ours ${our[field]}, theirs ${their[field]}`);
        if (unlike.length > 0) note(kind, our.id, details.join(';'));
      }
      [our, their] = [await ours.next(), await theirs.next()];
    }
  }
  return { ours: ours.totals, theirs: theirs.totals, differences };
}
