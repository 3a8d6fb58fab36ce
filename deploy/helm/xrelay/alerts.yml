# The one copy of the alerts. It is here because a chart can read only its own files; docker-compose.yml mounts it.
#
# Every selector has job="xrelay", which the chart replaces. Gauges repeat on every replica and take max; counters take
# sum. Dust (below_minimum), junk hashes (burn_not_found), strangers' burns (not_allowed) and those that are left to
# others (forwarding) wait by design, so their age raises nothing.
groups:
  - name: xrelay-service
    rules:
      - alert: XrelayDown
        expr: max by (job) (up{job="xrelay"}) == 0 or absent(up{job="xrelay"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of xrelay answers
          runbook_url: docs/runbook.md#xrelaydown

      - alert: XrelayReplicaUnhealthy
        expr: |
          max by (job, instance) (
            (up{job="xrelay"} == 0 and on (job) up{job="xrelay"} == 1)
            or (xrelay_database_up{job="xrelay"} == 0 and on (job) xrelay_database_up{job="xrelay"} == 1)
            or changes(process_start_time_seconds{job="xrelay"}[30m]) > 3
          )
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is down, keeps restarting or has lost the database'
          runbook_url: docs/runbook.md#xrelayreplicaunhealthy

      - alert: XrelayDatabaseDown
        expr: max by (job) (xrelay_database_up{job="xrelay"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica can use PostgreSQL
          runbook_url: docs/runbook.md#xrelaydatabasedown

      - alert: XrelayDatabaseLarge
        expr: max by (job) (xrelay_database_size_bytes{job="xrelay"}) > max by (job) (xrelay_database_size_alert_bytes{job="xrelay"})
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The database has grown to {{ $value | humanize }}B, which is over DATABASE_SIZE_ALERT_GB
          runbook_url: docs/runbook.md#xrelaydatabaselarge

      - alert: XrelayNodeDown
        expr: max by (job, chain_id) (xrelay_node_up{job="xrelay"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No RPC endpoint of chain {{ $labels.chain_id }} answers
          runbook_url: docs/runbook.md#xrelaynodedown

      # "refused" is an answer, such as a revert, and does not count.
      - alert: XrelayRpcEndpointFailing
        expr: |
          sum by (job, chain_id, endpoint) (rate(xrelay_rpc_requests_total{job="xrelay", result=~"throttled|unavailable"}[10m]))
          / sum by (job, chain_id, endpoint) (rate(xrelay_rpc_requests_total{job="xrelay"}[10m])) > 0.25
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: RPC endpoint {{ $labels.endpoint }} of chain {{ $labels.chain_id }} fails {{ $value | humanizePercentage }} of calls
          runbook_url: docs/runbook.md#xrelayrpcendpointfailing

      # One cool-down after a 429 lasts five minutes, and is over before this fires.
      - alert: XrelayIrisDown
        expr: |
          max by (job) (xrelay_waiting_jobs{job="xrelay", reason=~"attestation|burn_not_found|iris_unavailable"}) > 0
          unless sum by (job) (increase(xrelay_iris_requests_total{job="xrelay", result=~"ok|not_found"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Jobs wait for Iris, which has given no answer for 15 minutes
          runbook_url: docs/runbook.md#xrelayirisdown

      # increase() extrapolates, so "three or more" is written as over 2.5.
      - alert: XrelayIrisRateLimited
        expr: sum by (job) (increase(xrelay_iris_requests_total{job="xrelay", result="rate_limited"}[1h])) > 2.5
        labels: { severity: warning }
        annotations:
          summary: Iris keeps rate-limiting xrelay
          runbook_url: docs/runbook.md#xrelayirisratelimited

      - alert: XrelayWebhooksLate
        expr: max by (job) (xrelay_webhook_oldest_seconds{job="xrelay"}) > 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A webhook has been undelivered for {{ $value | humanizeDuration }}
          runbook_url: docs/runbook.md#xrelaywebhookslate

  - name: xrelay-wallets
    rules:
      # These are the limits of `xrelay doctor`. On a cheap rollup 0.1 ETH lasts for long, and the worth of any other token
      # is unknown, so the relays that a balance pays for count too.
      - alert: XrelayWalletLow
        expr: |
          (
            (
              max by (job, chain_id, wallet, token) (xrelay_wallet_balance{job="xrelay", token="ETH"}) < 0.1
              unless on (job, chain_id, wallet) max by (job, chain_id, wallet) (xrelay_wallet_relays_remaining{job="xrelay"}) >= 1000
            ) or (
              max by (job, chain_id, wallet, token) (xrelay_wallet_balance{job="xrelay", token!="ETH"})
              and on (job, chain_id, wallet) max by (job, chain_id, wallet) (xrelay_wallet_relays_remaining{job="xrelay"}) < 100
            )
          ) unless on (job, chain_id, wallet) max by (job, chain_id, wallet) (xrelay_wallet_draining{job="xrelay"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Wallet {{ $labels.wallet }} holds only {{ $value | printf "%.4g" }} {{ $labels.token }} on chain {{ $labels.chain_id }}
          runbook_url: docs/runbook.md#xrelaywalletlow

      # The wallets of another lane or another chain cannot pay for these relays.
      - alert: XrelayRunwayShort
        expr: |
          sum by (job, chain_id) (
            max by (job, chain_id, wallet) (xrelay_wallet_relays_remaining{job="xrelay", pool="cctp"})
            unless max by (job, chain_id, wallet) (xrelay_wallet_draining{job="xrelay"}) == 1
          ) < sum by (job, chain_id) (increase(xrelay_route_transfers_total{job="xrelay", outcome!~"failed|cancelled"}[6h]))
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The CCTP wallets on chain {{ $labels.chain_id }} pay for {{ $value }} more relays, fewer than the last six hours had
          runbook_url: docs/runbook.md#xrelayrunwayshort

      # These go by presence and not by age, since one failed pass gives every wait another reason for a moment.
      - alert: XrelayOutOfFunds
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="funds"}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are waiting for a wallet that can pay
          runbook_url: docs/runbook.md#xrelayoutoffunds

      - alert: XrelaySignerDown
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="signer_unavailable"}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are waiting for a signature
          runbook_url: docs/runbook.md#xrelaysignerdown

      - alert: XrelayRelayRefused
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="refused"}[2m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The node refuses a relay's transaction on route {{ $labels.route }} to chain {{ $labels.chain_id }}
          runbook_url: docs/runbook.md#xrelayrelayrefused

      # Either half alone can be normal: a busy wallet often has a slow nonce, and "mining" includes CONFIRMATIONS.
      - alert: XrelayTransactionStuck
        expr: |
          max by (job, chain_id, wallet) (xrelay_wallet_stuck_nonces{job="xrelay", pool!~"interop-relay|interop-claim"}) > 0
          and on (job, chain_id) max by (job, chain_id) (xrelay_route_oldest_wait_seconds{job="xrelay", reason="mining"}) > 600
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Wallet {{ $labels.wallet }} has transactions that chain {{ $labels.chain_id }} is not mining
          runbook_url: docs/runbook.md#xrelaytransactionstuck

      - alert: XrelayFeeCapReached
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="fee_cap"}[2m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are waiting for gas to fall under the cap
          runbook_url: docs/runbook.md#xrelayfeecapreached

      - alert: XrelayBudgetSpent
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="budget"}[2m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are waiting for the chain's or a client's daily gas budget
          runbook_url: docs/runbook.md#xrelaybudgetspent

      - alert: XrelayLeftPaused
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="paused"}[2m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are waiting for an operator to resume sending
          runbook_url: docs/runbook.md#xrelayleftpaused

  - name: xrelay-transfers
    rules:
      # A released transfer joins the queue with its whole age, so age alone is not enough.
      - alert: XrelayQueueStalled
        expr: |
          max by (job, route, chain_id) (xrelay_route_oldest_wait_seconds{job="xrelay", reason=~"queue|retry|node_unavailable|settlement"}) > 900
          unless on (job, chain_id) max by (job, chain_id) (xrelay_node_up{job="xrelay"}) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: A transfer that is ready on route {{ $labels.route }} to chain {{ $labels.chain_id }} has not been sent for {{ $value | humanizeDuration }}
          runbook_url: docs/runbook.md#xrelayqueuestalled

      # A burn on Linea takes up to 32 hours.
      - alert: XrelayAttestationOverdue
        expr: max by (job) (xrelay_oldest_wait_seconds{job="xrelay", reason="attestation"}) > 36 * 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A burn has waited {{ $value | humanizeDuration }} for its attestation
          runbook_url: docs/runbook.md#xrelayattestationoverdue

      - alert: XrelayBlockedByCircle
        expr: max by (job, route, chain_id, reason) (xrelay_route_oldest_wait_seconds{job="xrelay", reason=~"transmitter_paused|mint_allowance|reattestation"}) > 1800
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: A transfer on route {{ $labels.route }} to chain {{ $labels.chain_id }} has waited {{ $value | humanizeDuration }} for {{ $labels.reason }}
          runbook_url: docs/runbook.md#xrelayblockedbycircle

      # Early, because a fallback follows after FALLBACK_HOLD_MS and cannot be undone.
      - alert: XrelayXReservePaused
        expr: max by (job, route, chain_id) (xrelay_route_waiting_transfers{job="xrelay", reason="xreserve_paused"}) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: xReserve refuses deposits, and transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} will fall back unless that ends
          runbook_url: docs/runbook.md#xrelayxreservepaused

      # Only "info", because a stranger's burn can cause it. The second half is for jobs that are not yet attested, and
      # so have no route.
      - alert: XrelayTransferHeld
        expr: |
          max by (job, route, chain_id, reason) (xrelay_route_oldest_wait_seconds{job="xrelay", reason=~"gas_limit|blacklisted|other_router"}) > 3600
          or on (job, reason) max by (job, reason) (xrelay_oldest_wait_seconds{job="xrelay", reason="other_router"}) > 3600
        for: 1m
        labels: { severity: info }
        annotations:
          summary: A transfer{{ if $labels.route }} on route {{ $labels.route }} to chain {{ $labels.chain_id }}{{ end }} has been held {{ $value | humanizeDuration }} for {{ $labels.reason }}
          runbook_url: docs/runbook.md#xrelaytransferheld

      # This is only "info", because a stranger's burn that offers no fee waits for good.
      - alert: XrelayFeeTooLow
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="fee_too_low"}[2m])) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are held because they offer too low a relay fee
          runbook_url: docs/runbook.md#xrelayfeetoolow

      - alert: XrelayPriceFeedStale
        expr: max by (job, route, chain_id) (xrelay_price_feed_stale{job="xrelay"}) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The price feed of route {{ $labels.route }} on chain {{ $labels.chain_id }} gives no fresh price, so its fees may not cover gas
          runbook_url: docs/runbook.md#xrelaypricefeedstale

      - alert: XrelayWrapperReverts
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="wrapper_reverts"}[2m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The wrapper of route {{ $labels.route }} to chain {{ $labels.chain_id }} reverts, so transfers are not minted
          runbook_url: docs/runbook.md#xrelaywrapperreverts

      - alert: XrelayHookFails
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="hook_fails"}[2m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} are held because their hooks would fail
          runbook_url: docs/runbook.md#xrelayhookfails

      - alert: XrelayNotWrapperOwner
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="not_owner"}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No relayer wallet owns the wrapper of route {{ $labels.route }} to chain {{ $labels.chain_id }}
          runbook_url: docs/runbook.md#xrelaynotwrapperowner

      - alert: XrelayRouteRemoved
        expr: max by (job, route, chain_id) (max_over_time(xrelay_route_waiting_transfers{job="xrelay", reason="route_removed"}[2m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Transfers are waiting for route {{ $labels.route }} to chain {{ $labels.chain_id }}, which no longer takes them
          runbook_url: docs/runbook.md#xrelayrouteremoved

      # Junk hashes and invalid messages never become transfers, so they do not count.
      - alert: XrelayTransferFailed
        expr: sum by (job, route, chain_id) (increase(xrelay_route_transfers_total{job="xrelay", outcome="failed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: An attested transfer on route {{ $labels.route }} to chain {{ $labels.chain_id }} has failed in the last hour
          runbook_url: docs/runbook.md#xrelaytransferfailed

      - alert: XrelayOperatorRouted
        expr: sum by (job, route, chain_id) (increase(xrelay_route_transfers_total{job="xrelay", outcome="operator_routed"}[1h])) > 0
        labels: { severity: info }
        annotations:
          summary: A user's USDC on route {{ $labels.route }} to chain {{ $labels.chain_id }} went to the operator wallet in the last hour
          runbook_url: docs/runbook.md#xrelayoperatorrouted

      - alert: XrelayFallingBack
        expr: |
          sum by (job, route, chain_id) (increase(xrelay_route_transfers_total{job="xrelay", outcome="fallback"}[1h])) > 2.5
          and sum by (job, route, chain_id) (increase(xrelay_route_transfers_total{job="xrelay", outcome="fallback"}[1h]))
          > sum by (job, route, chain_id) (increase(xrelay_route_transfers_total{job="xrelay", outcome="forwarded"}[1h]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More transfers on route {{ $labels.route }} to chain {{ $labels.chain_id }} fall back than reach xReserve
          runbook_url: docs/runbook.md#xrelayfallingback

  - name: xrelay-chains
    rules:
      - alert: XrelayChainHalted
        expr: max by (job, chain) (xrelay_chain_halted{job="xrelay"}) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A reorg below finality has halted {{ $labels.chain }}
          runbook_url: docs/runbook.md#xrelaychainhalted

      - alert: XrelayChainUnseen
        expr: max by (job, chain) (xrelay_chain_unseen_seconds{job="xrelay"}) > 120
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No pass over {{ $labels.chain }} has succeeded for {{ $value | humanizeDuration }}
          runbook_url: docs/runbook.md#xrelaychainunseen

      # A halted chain lags too, and has its own alert.
      - alert: XrelayTipLagging
        expr: |
          max by (job, chain) (indexer_tip_lag_blocks{job="xrelay"}) > 20
          unless max by (job, chain) (xrelay_chain_halted{job="xrelay"}) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The index of {{ $labels.chain }} is {{ $value }} blocks behind its node
          runbook_url: docs/runbook.md#xrelaytiplagging

      # A frozen node shows no lag. Only "info", because some chains make no block while they are idle.
      - alert: XrelayChainStill
        expr: |
          max by (job, chain) (xrelay_chain_tip_age_seconds{job="xrelay"}) > 1800
          and max by (job, chain) (indexer_tip_lag_blocks{job="xrelay"}) == 0
          and max by (job, chain) (xrelay_chain_unseen_seconds{job="xrelay"}) < 120
        for: 5m
        labels: { severity: info }
        annotations:
          summary: The node of {{ $labels.chain }} has had no new block for {{ $value | humanizeDuration }}
          runbook_url: docs/runbook.md#xrelaychainstill

      # After a long stop the tip leaps ahead, so a gap that is not being filled shows nowhere else.
      - alert: XrelayHistoryStuck
        expr: |
          max by (job, chain) (xrelay_chain_history_blocks_left{job="xrelay"})
          >= (max by (job, chain) (xrelay_chain_history_blocks_left{job="xrelay"} offset 10m) > 0)
          unless max by (job, chain) (xrelay_chain_halted{job="xrelay"}) == 1
          unless max by (job, chain) (xrelay_chain_history_blocked{job="xrelay"}) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The history of {{ $labels.chain }} lacks {{ $value }} blocks, and is not being filled
          runbook_url: docs/runbook.md#xrelayhistorystuck

      - alert: XrelayHistoryUnreadable
        expr: max by (job, chain) (xrelay_chain_history_blocked{job="xrelay"}) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No endpoint of {{ $labels.chain }} can give some of its history
          runbook_url: docs/runbook.md#xrelayhistoryunreadable

      - alert: XrelayUndecodableLogs
        expr: sum by (job, chain) (increase(xrelay_undecodable_logs_total{job="xrelay"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A log on {{ $labels.chain }} could not be decoded in the last hour
          runbook_url: docs/runbook.md#xrelayundecodablelogs

      - alert: XrelayHyperlaneNonceGap
        expr: max by (job, chain, chain_id) (xrelay_hyperlane_nonce_gaps{job="xrelay"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The index of {{ $labels.chain }} lacks Hyperlane messages, in blocks that it has read
          runbook_url: docs/runbook.md#xrelayhyperlanenoncegap

      # One replica reads the scraper's domains every minute, so an outage shows even when nobody queries.
      - alert: XrelayHyperlaneScraperDown
        expr: sum by (job) (increase(xrelay_hyperlane_scraper_failures_total{job="xrelay"}[3m])) > 0
        for: 4m
        labels: { severity: critical }
        annotations:
          summary: The database of Hyperlane's scraper cannot be read, so GraphQL queries fail
          runbook_url: docs/runbook.md#xrelayhyperlanescraperdown

      - alert: XrelayReorgRecoverySlow
        expr: histogram_quantile(0.95, sum by (job, chain, le) (increase(indexer_reorg_recovery_seconds_bucket{job="xrelay"}[1h]))) > 15
        labels: { severity: warning }
        annotations:
          summary: Reorgs on {{ $labels.chain }} take over 15 seconds to mend
          runbook_url: docs/runbook.md#xrelayreorgrecoveryslow

  # Anyone can send a message that nobody pays for, so its wait (sponsorship, authorization) and its expiry raise nothing.
  - name: xrelay-interop
    rules:
      - alert: XrelayInteropBlocked
        expr: max by (job, reason) (max_over_time(xrelay_interop_waiting_messages{job="xrelay", reason=~"funds|node_unavailable|signer_unavailable|refused"}[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Interop messages are waiting for {{ $labels.reason }}
          runbook_url: docs/runbook.md#xrelayinteropblocked

      - alert: XrelayInteropHeld
        expr: max by (job, reason) (max_over_time(xrelay_interop_waiting_messages{job="xrelay", reason=~"paused|fee_cap"}[2m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Interop messages are held for {{ $labels.reason }}
          runbook_url: docs/runbook.md#xrelayinteropheld

      - alert: XrelayInteropBudgetSpent
        expr: max by (job) (max_over_time(xrelay_interop_waiting_messages{job="xrelay", reason="budget"}[2m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Interop messages are waiting for their destination's daily gas budget
          runbook_url: docs/runbook.md#xrelayinteropbudgetspent

      # Only "info", because a stranger's empty account can cause it.
      - alert: XrelayInteropTankShort
        expr: max by (job) (max_over_time(xrelay_interop_waiting_messages{job="xrelay", reason="tank_funds"}[2m])) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: Interop messages are waiting for a deposit to a gas tank
          runbook_url: docs/runbook.md#xrelayinteroptankshort

      # What is left of the queue without the messages that have a reason to wait. The depth leaves out sponsorship itself.
      - alert: XrelayInteropQueueStalled
        expr: |
          max by (job) (xrelay_interop_queue_depth{job="xrelay", queue="relay"})
          - sum by (job) (max by (job, reason) (xrelay_interop_waiting_messages{job="xrelay", reason!="sponsorship"})) > 0
          unless sum by (job) (increase(xrelay_interop_relays_total{job="xrelay", result=~"relayed|relayed_by_other"}[5m])) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} interop messages are ready, and none is being relayed'
          runbook_url: docs/runbook.md#xrelayinteropqueuestalled

      # Such a wallet takes no new work, so being busy cannot keep it stuck.
      - alert: XrelayInteropTransactionStuck
        expr: max by (job, chain_id, wallet) (xrelay_wallet_stuck_nonces{job="xrelay", pool=~"interop-relay|interop-claim"}) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: Wallet {{ $labels.wallet }} has transactions that chain {{ $labels.chain_id }} is not mining
          runbook_url: docs/runbook.md#xrelayinteroptransactionstuck

      # The median, because the time includes a provider's delay in authorizing.
      - alert: XrelayInteropRelaysSlow
        expr: histogram_quantile(0.5, sum by (job, le) (rate(xrelay_interop_relay_seconds_bucket{job="xrelay"}[10m]))) > 20
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Half of the interop relays take over {{ $value | humanizeDuration }}
          runbook_url: docs/runbook.md#xrelayinteroprelaysslow

      - alert: XrelayInteropRelayFailed
        expr: sum by (job) (increase(xrelay_interop_relays_total{job="xrelay", result="failed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: An interop message has used up its tries in the last hour
          runbook_url: docs/runbook.md#xrelayinteroprelayfailed

      - alert: XrelayInteropRefundFailed
        expr: sum by (job) (increase(xrelay_interop_refunds_total{job="xrelay", result!="claimed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A gas refund has failed in the last hour
          runbook_url: docs/runbook.md#xrelayinteroprefundfailed

      - alert: XrelayInteropRefundsStalled
        expr: |
          max by (job) (xrelay_interop_queue_depth{job="xrelay", queue="refund"}) > 0
          unless sum by (job) (increase(xrelay_interop_refunds_total{job="xrelay"}[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} gas refunds are pending, and none is being claimed'
          runbook_url: docs/runbook.md#xrelayinteroprefundsstalled

      - alert: XrelayInteropWebhooksLate
        expr: max by (job) (xrelay_interop_webhook_oldest_seconds{job="xrelay"}) > 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: An interop webhook has been undelivered for {{ $value | humanizeDuration }}
          runbook_url: docs/runbook.md#xrelayinteropwebhookslate

      - alert: XrelayDrippieLow
        expr: max by (job, chain_id) (xrelay_interop_drippie_balance_eth{job="xrelay"}) < 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The Drippie on chain {{ $labels.chain_id }} holds under 1 ETH
          runbook_url: docs/runbook.md#xrelaydrippielow

      # Anyone may run a drip, so one failure can be a lost race.
      - alert: XrelayDripsFailing
        expr: sum by (job, chain_id) (increase(xrelay_interop_drips_total{job="xrelay", result="failed"}[1h])) > 2.5
        labels: { severity: warning }
        annotations:
          summary: Drips keep failing on chain {{ $labels.chain_id }}
          runbook_url: docs/runbook.md#xrelaydripsfailing
