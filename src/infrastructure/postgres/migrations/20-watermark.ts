import { forwardMigration } from './forward-migration.js';

const sql = `
  -- This table says what each chain's index is meant to hold, in the terms of chain_coverage. Every start writes it.
  CREATE TABLE hyperlane_raw.indexed_chain (
    chain_id    bigint PRIMARY KEY,
    start_block bigint,
    streams     text[] NOT NULL
  );

  -- Two dispatches of one mailbox were found next to each other here, although their nonces are not.
  CREATE TABLE hyperlane_raw.nonce_jump (
    chain_id   bigint NOT NULL,
    mailbox    bytea NOT NULL,
    from_nonce bigint NOT NULL,
    to_nonce   bigint NOT NULL,
    from_block bigint NOT NULL,
    to_block   bigint NOT NULL,
    PRIMARY KEY (chain_id, mailbox, from_nonce, to_nonce, from_block, to_block)
  );

  -- A jump is a gap while its two dispatches stand with none between them. Blocks that are not read yet explain a gap.
  CREATE VIEW hyperlane.nonce_gap AS
    SELECT j.*, EXISTS (
        SELECT FROM chain_coverage c
        WHERE c.chain_id = j.chain_id AND c.stream = ANY(i.streams) AND c.blocks @> int8range(from_block, to_block, '[]')
          AND starts_with(c.stream, 'hyperlane:0x' || encode(mailbox, 'hex'))) AS is_read
    FROM hyperlane_raw.nonce_jump j JOIN hyperlane_raw.indexed_chain i USING (chain_id)
    WHERE ARRAY[from_nonce, to_nonce] = ARRAY(
      SELECT nonce FROM hyperlane_raw.dispatch d
      WHERE d.chain_id = j.chain_id AND block_number BETWEEN from_block AND to_block AND address = mailbox
        AND nonce BETWEEN from_nonce AND to_nonce
      ORDER BY block_number, nonce LIMIT 3);

  CREATE OR REPLACE VIEW hyperlane.chain_head AS
    SELECT c.chain_id, name AS chain_name, head_number AS rpc_tip_height, tip_number AS indexed_tip_height,
      decode(substr(tip_hash, 3), 'hex') AS indexed_tip_hash,
      to_timestamp(tip_time) AT TIME ZONE 'UTC' AS indexed_tip_timestamp, seen_at AT TIME ZONE 'UTC' AS updated_at,
      CASE WHEN first_hole > wanted.start_block THEN first_hole - 1 END AS processing_watermark
    FROM chain_cursor c
    LEFT JOIN hyperlane_raw.indexed_chain i USING (chain_id)
    CROSS JOIN LATERAL (SELECT coalesce(i.start_block, first_block) AS start_block) wanted
    LEFT JOIN LATERAL (
      SELECT least(
        min(lower(int8multirange(int8range(wanted.start_block, NULL)) - coalesce(blocks, '{}'))),
        (SELECT min(from_block) FROM hyperlane.nonce_gap g
         WHERE g.chain_id = c.chain_id AND is_read AND from_block >= wanted.start_block)) AS first_hole
      FROM unnest(i.streams) s (stream) LEFT JOIN chain_coverage v ON v.chain_id = c.chain_id AND v.stream = s.stream
    ) holes ON true;
`;

export const watermark = forwardMigration(20, 'Watermark', sql);
