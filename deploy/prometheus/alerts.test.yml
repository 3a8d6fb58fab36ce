# promtool test rules deploy/prometheus/alerts.test.yml
#
# Each story lists all that fires, first while nothing should, then when exactly one alert should. A sample is a minute.
rule_files: [../helm/xrelay/alerts.yml]
evaluation_interval: 1m

tests:
  - name: dust and junk hashes wait for a week, and Iris is idle or knows nothing
    interval: 1m
    input_series:
      - &up { series: 'up{job="xrelay", instance="a"}', values: 1x400 }
      - series: xrelay_oldest_wait_seconds{job="xrelay", instance="a", reason="below_minimum"}
        values: 604800+60x120
      - series: xrelay_oldest_wait_seconds{job="xrelay", instance="a", reason="burn_not_found"}
        values: 604800+60x120
      - series: xrelay_waiting_jobs{job="xrelay", instance="a", reason="below_minimum"}
        values: 5000x120
      - series: xrelay_waiting_jobs{job="xrelay", instance="a", reason="burn_not_found"}
        values: 0x50 5000x70
      - series: xrelay_iris_requests_total{job="xrelay", instance="a", result="not_found"}
        values: 0x50 0+1800x70
    promql_expr_test:
      - { eval_time: 45m, expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', exp_samples: [] }
      - { eval_time: 120m, expr: *firing, exp_samples: [] }

  - name: one replica stops, and soon the other
    interval: 1m
    input_series:
      - series: up{job="xrelay", instance="a"}
        values: 1x10 0x50
      - series: up{job="xrelay", instance="b"}
        values: 1x20 0x40
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 28m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayDown"}', value: 1 }] }

  - name: the targets disappear
    interval: 1m
    input_series:
      - series: up{job="xrelay", instance="a"}
        values: 1x10 stale
    promql_expr_test:
      - { eval_time: 13m, expr: *firing, exp_samples: [] }
      - { eval_time: 20m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayDown"}', value: 1 }] }

  - name: one replica of two stays down
    interval: 1m
    input_series:
      - *up
      - series: up{job="xrelay", instance="b"}
        values: 1x10 0x50
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayReplicaUnhealthy"}', value: 1 }] }

  - name: one restart is a deployment, and many are a crash loop
    interval: 1m
    input_series:
      - *up
      - series: process_start_time_seconds{job="xrelay", instance="a"}
        values: 0x10 600x30 2400+60x60
    promql_expr_test:
      - { eval_time: 40m, expr: *firing, exp_samples: [] }
      - { eval_time: 70m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayReplicaUnhealthy"}', value: 1 }] }

  - name: one replica of two stays without the database
    interval: 1m
    input_series:
      - *up
      - series: xrelay_database_up{job="xrelay", instance="a"}
        values: 1x60
      - series: xrelay_database_up{job="xrelay", instance="b"}
        values: 0x60
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 20m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayReplicaUnhealthy"}', value: 1 }] }

  - name: one replica loses the database, then both
    interval: 1m
    input_series:
      - *up
      - series: xrelay_database_up{job="xrelay", instance="a"}
        values: 0x30
      - series: xrelay_database_up{job="xrelay", instance="b"}
        values: 1x10 0x20
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 15m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayDatabaseDown"}', value: 1 }] }

  - name: the node blinks, then stays down, which is one alert
    interval: 1m
    input_series:
      - *up
      - series: xrelay_node_up{job="xrelay", instance="a", chain_id="1"}
        values: 1 0 0 0 1x5 0x60
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="default", chain_id="1", reason="node_unavailable"}
        values: 0x10 0+60x60
    promql_expr_test:
      - { eval_time: 3m, expr: *firing, exp_samples: [] }
      - { eval_time: 50m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayNodeDown"}', value: 1 }] }

  - name: reverts are answers, and throttling is not
    interval: 1m
    input_series:
      - *up
      - series: xrelay_rpc_requests_total{job="xrelay", instance="a", chain_id="1", endpoint="1", result="refused"}
        values: 0+9x120
      - series: xrelay_rpc_requests_total{job="xrelay", instance="a", chain_id="1", endpoint="1", result="ok"}
        values: 0+1x120
      - series: xrelay_rpc_requests_total{job="xrelay", instance="a", chain_id="1", endpoint="2", result="ok"}
        values: 0+5x120
      - series: xrelay_rpc_requests_total{job="xrelay", instance="a", chain_id="1", endpoint="2", result="throttled"}
        values: 0x45 0+5x75
    promql_expr_test:
      - { eval_time: 45m, expr: *firing, exp_samples: [] }
      - { eval_time: 90m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayRpcEndpointFailing"}', value: 1 }] }

  - name: Iris has one cool-down, then stays silent
    interval: 1m
    input_series:
      - *up
      - series: xrelay_waiting_jobs{job="xrelay", instance="a", reason="iris_unavailable"}
        values: 3x60
      - series: xrelay_iris_requests_total{job="xrelay", instance="a", result="ok"}
        values: 0+1x5 5x5 6+1x10 16x40
      - series: xrelay_iris_requests_total{job="xrelay", instance="a", result="error"}
        values: 0+1x60
    promql_expr_test:
      - { eval_time: 12m, expr: *firing, exp_samples: [] }
      - { eval_time: 40m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayIrisDown"}', value: 1 }] }

  - name: Iris rate-limits once, then each replica again
    interval: 1m
    input_series:
      - *up
      - series: xrelay_iris_requests_total{job="xrelay", instance="a", result="rate_limited"}
        values: 0x5 1x20 2x60
      - series: xrelay_iris_requests_total{job="xrelay", instance="b", result="rate_limited"}
        values: 0x40 1x45
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 50m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayIrisRateLimited"}', value: 1 }] }

  - name: a webhook stays undelivered
    interval: 1m
    input_series:
      - *up
      - series: xrelay_webhook_oldest_seconds{job="xrelay", instance="a"}
        values: 0+60x90
    promql_expr_test:
      - { eval_time: 55m, expr: *firing, exp_samples: [] }
      - { eval_time: 70m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayWebhooksLate"}', value: 1 }] }

  - name: a wallet falls under 0.1 ETH, beside an empty one that is drained
    interval: 1m
    input_series:
      - *up
      - series: xrelay_wallet_balance{job="xrelay", instance="a", chain_id="1", wallet="0xA", token="ETH"}
        values: 0.1x20 0.099x20
      - series: xrelay_wallet_balance{job="xrelay", instance="b", chain_id="1", wallet="0xA", token="ETH"}
        values: 0.1x20 0.099x20
      - series: xrelay_wallet_balance{job="xrelay", instance="a", chain_id="1", wallet="0xB", token="ETH"}
        values: 0x40
      - series: xrelay_wallet_draining{job="xrelay", instance="a", chain_id="1", wallet="0xA"}
        values: 0x40
      - series: xrelay_wallet_draining{job="xrelay", instance="a", chain_id="1", wallet="0xB"}
        values: 1x40
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayWalletLow"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 30m
        alertname: XrelayWalletLow
        exp_alerts:
          - exp_labels: { severity: warning, job: xrelay, chain_id: '1', wallet: '0xA', token: ETH }
            exp_annotations:
              summary: Wallet 0xA holds only 0.099 ETH on chain 1
              runbook_url: docs/runbook.md#xrelaywalletlow

  - name: a little ETH is plenty on a rollup, and 2 POL becomes too little
    interval: 1m
    input_series:
      - *up
      - series: xrelay_wallet_balance{job="xrelay", instance="a", chain_id="8453", wallet="0xA", token="ETH"}
        values: 0.02x40
      - series: xrelay_wallet_relays_remaining{job="xrelay", instance="a", chain_id="8453", wallet="0xA"}
        values: 5000x40
      - series: xrelay_wallet_balance{job="xrelay", instance="a", chain_id="137", wallet="0xA", token="POL"}
        values: 2x40
      - series: xrelay_wallet_relays_remaining{job="xrelay", instance="a", chain_id="137", wallet="0xA"}
        values: 100x20 99x20
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayWalletLow"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 30m
        alertname: XrelayWalletLow
        exp_alerts:
          - exp_labels: { severity: warning, job: xrelay, chain_id: '137', wallet: '0xA', token: POL }
            exp_annotations:
              summary: Wallet 0xA holds only 2 POL on chain 137
              runbook_url: docs/runbook.md#xrelaywalletlow

  - name: two replicas see one wallet, and both spend it, beside rich wallets of another lane and another chain
    interval: 1m
    input_series:
      - *up
      - series: xrelay_wallet_relays_remaining{job="xrelay", instance="a", chain_id="137", wallet="0xA", pool="cctp"}
        values: 90000x180
      - series: xrelay_wallet_relays_remaining{job="xrelay", instance="a", chain_id="10", wallet="0xB", pool="interop-relay"}
        values: 90000x180
      - series: xrelay_wallet_relays_remaining{job="xrelay", instance="a", chain_id="1", wallet="0xA", pool="cctp"}
        values: 200x180
      - series: xrelay_wallet_relays_remaining{job="xrelay", instance="b", chain_id="1", wallet="0xA", pool="cctp"}
        values: 200x180
      - series: xrelay_route_transfers_total{job="xrelay", instance="a", route="default", chain_id="1", outcome="forwarded"}
        values: 0+1x180
      - series: xrelay_route_transfers_total{job="xrelay", instance="b", route="default", chain_id="1", outcome="forwarded"}
        values: 0+1x180
    promql_expr_test:
      - { eval_time: 90m, expr: *firing, exp_samples: [] }
      - { eval_time: 140m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayRunwayShort"}', value: 1 }] }

  - name: no wallet can pay
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="funds"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 4m, expr: *firing, exp_samples: [] }
      - { eval_time: 10m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayOutOfFunds"}', value: 1 }] }

  - name: the signer fails
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="signer_unavailable"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 4m, expr: *firing, exp_samples: [] }
      - { eval_time: 10m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelaySignerDown"}', value: 1 }] }

  - name: the node refuses a relay
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="refused"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 8m, expr: *firing, exp_samples: [] }
      - { eval_time: 15m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayRelayRefused"}', value: 1 }] }

  - name: a busy wallet has slow nonces, then one that stays
    interval: 1m
    input_series:
      - *up
      - series: xrelay_wallet_stuck_nonces{job="xrelay", instance="a", chain_id="1", wallet="0xA", pool="cctp"}
        values: 1x90
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="default", chain_id="1", reason="mining"}
        values: 50x30 60+60x60
    promql_expr_test:
      - { eval_time: 30m, expr: *firing, exp_samples: [] }
      - { eval_time: 50m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayTransactionStuck"}', value: 1 }] }

  - name: a gas spike lasts
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="fee_cap"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - { eval_time: 35m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayFeeCapReached"}', value: 1 }] }

  - name: the budget stays spent
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="budget"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 20m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayBudgetSpent"}', value: 1 }] }

  - name: a burn's fee stays under the cost of gas
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="fee_too_low"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - { eval_time: 35m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayFeeTooLow"}', value: 1 }] }

  - name: a price feed is late once, and later stops
    interval: 1m
    input_series:
      - *up
      - series: xrelay_price_feed_stale{job="xrelay", instance="a", route="default", chain_id="1"}
        values: 1x10 0x9 1x60
    promql_expr_test:
      - { eval_time: 30m, expr: *firing, exp_samples: [] }
      - { eval_time: 40m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayPriceFeedStale"}', value: 1 }] }

  - name: a pause is forgotten
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="paused"}
        values: 1x2 0 1x180
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - { eval_time: 35m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayLeftPaused"}', value: 1 }] }

  - name: an old transfer is released and sent, and later the queue stops
    interval: 1m
    input_series:
      - *up
      - series: xrelay_node_up{job="xrelay", instance="a", chain_id="1"}
        values: 1x90
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="default", chain_id="1", reason="queue"}
        values: 0 86400 86460 0x10 0+60x60
    promql_expr_test:
      - { eval_time: 2m, expr: *firing, exp_samples: [] }
      - { eval_time: 45m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayQueueStalled"}', value: 1 }] }

  - name: one chain's node is down, and another chain's queue stops
    interval: 1m
    input_series:
      - *up
      - series: xrelay_node_up{job="xrelay", instance="a", chain_id="1"}
        values: 1x23 0x10
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="vault", chain_id="137", reason="queue"}
        values: 0+60x40
    promql_expr_test:
      - { eval_time: 24m, expr: *firing, exp_samples: [] }
      - { eval_time: 27m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayQueueStalled"}', value: 1 }] }

  - name: Linea takes 32 hours, then far longer
    interval: 1m
    input_series:
      - *up
      - series: xrelay_oldest_wait_seconds{job="xrelay", instance="a", reason="attestation"}
        values: 111600+60x400
    promql_expr_test:
      - { eval_time: 61m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 310m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayAttestationOverdue"}', value: 1 }],
        }

  - name: the transmitter stays paused
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="default", chain_id="1", reason="transmitter_paused"}
        values: 0+60x180
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - { eval_time: 35m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayBlockedByCircle"}', value: 1 }] }

  - name: a transfer meets a paused xReserve
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="default", chain_id="1", reason="xreserve_paused"}
        values: 0x10 1x10
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 13m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayXReservePaused"}', value: 1 }] }

  - name: a transfer needs too much gas
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="default", chain_id="1", reason="gas_limit"}
        values: 0+60x180
    promql_expr_test:
      - { eval_time: 55m, expr: *firing, exp_samples: [] }
      - { eval_time: 65m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayTransferHeld"}', value: 1 }] }

  - name: a job of an earlier router is not yet attested, and so has no route
    interval: 1m
    input_series:
      - *up
      - series: xrelay_oldest_wait_seconds{job="xrelay", instance="a", reason="other_router"}
        values: 0+60x90
    promql_expr_test:
      - { eval_time: 55m, expr: *firing, exp_samples: [] }
      - { eval_time: 65m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayTransferHeld"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 65m
        alertname: XrelayTransferHeld
        exp_alerts:
          - exp_labels: { severity: info, job: xrelay, reason: other_router }
            exp_annotations:
              summary: A transfer has been held 1h 5m 0s for other_router
              runbook_url: docs/runbook.md#xrelaytransferheld

  - name: strangers' burns and those that Circle forwards wait for a week
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="vault", chain_id="137", reason="not_allowed"}
        values: 50x120
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="vault", chain_id="137", reason="not_allowed"}
        values: 604800+60x120
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="vault", chain_id="137", reason="forwarding"}
        values: 50x120
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="vault", chain_id="137", reason="forwarding"}
        values: 604800+60x120
    promql_expr_test:
      - { eval_time: 120m, expr: *firing, exp_samples: [] }

  - name: a wrapper keeps reverting
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="vault", chain_id="137", reason="wrapper_reverts"}
        values: 1x2 stale 1x40
    promql_expr_test:
      - { eval_time: 14m, expr: *firing, exp_samples: [] }
      - { eval_time: 20m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayWrapperReverts"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 20m
        alertname: XrelayWrapperReverts
        exp_alerts:
          - exp_labels: { severity: warning, job: xrelay, route: vault, chain_id: '137' }
            exp_annotations:
              summary: The wrapper of route vault to chain 137 reverts, so transfers are not minted
              runbook_url: docs/runbook.md#xrelaywrapperreverts

  - name: a hook keeps failing
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="vault", chain_id="137", reason="hook_fails"}
        values: 1x2 stale 1x40
    promql_expr_test:
      - { eval_time: 14m, expr: *firing, exp_samples: [] }
      - { eval_time: 20m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayHookFails"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 20m
        alertname: XrelayHookFails
        exp_alerts:
          - exp_labels: { severity: warning, job: xrelay, route: vault, chain_id: '137' }
            exp_annotations:
              summary: Transfers on route vault to chain 137 are held because their hooks would fail
              runbook_url: docs/runbook.md#xrelayhookfails

  - name: a wrapper gets another owner
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="vault", chain_id="137", reason="not_owner"}
        values: 1x2 stale 1x40
    promql_expr_test:
      - { eval_time: 4m, expr: *firing, exp_samples: [] }
      - { eval_time: 10m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayNotWrapperOwner"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 10m
        alertname: XrelayNotWrapperOwner
        exp_alerts:
          - exp_labels: { severity: critical, job: xrelay, route: vault, chain_id: '137' }
            exp_annotations:
              summary: No relayer wallet owns the wrapper of route vault to chain 137
              runbook_url: docs/runbook.md#xrelaynotwrapperowner

  - name: a route is removed while it has a transfer
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_waiting_transfers{job="xrelay", instance="a", route="vault", chain_id="137", reason="route_removed"}
        values: 1x2 stale 1x40
    promql_expr_test:
      - { eval_time: 14m, expr: *firing, exp_samples: [] }
      - { eval_time: 20m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayRouteRemoved"}', value: 1 }] }
    alert_rule_test:
      - eval_time: 20m
        alertname: XrelayRouteRemoved
        exp_alerts:
          - exp_labels: { severity: warning, job: xrelay, route: vault, chain_id: '137' }
            exp_annotations:
              summary: Transfers are waiting for route vault to chain 137, which no longer takes them
              runbook_url: docs/runbook.md#xrelayrouteremoved

  - name: a transfer fails
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_transfers_total{job="xrelay", instance="a", route="default", chain_id="1", outcome="failed"}
        values: 0x10 1x30
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 12m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayTransferFailed"}', value: 1 }] }

  - name: a burn has no hookData
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_transfers_total{job="xrelay", instance="a", route="default", chain_id="1", outcome="operator_routed"}
        values: 0x10 1x30
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 12m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayOperatorRouted"}', value: 1 }] }

  - name: a few transfers fall back, then all
    interval: 1m
    input_series:
      - *up
      - series: xrelay_route_transfers_total{job="xrelay", instance="a", route="default", chain_id="1", outcome="forwarded"}
        values: 0+5x60 300x120
      - series: xrelay_route_transfers_total{job="xrelay", instance="a", route="default", chain_id="1", outcome="fallback"}
        values: 0+1x180
    promql_expr_test:
      - { eval_time: 60m, expr: *firing, exp_samples: [] }
      - { eval_time: 130m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayFallingBack"}', value: 1 }] }

  - name: a healthy index with CCTP off, and so with none of its metrics
    interval: 1m
    input_series:
      - *up
      - series: xrelay_database_up{job="xrelay", instance="a"}
        values: 1x120
      - series: xrelay_chain_halted{job="xrelay", instance="a", chain="base"}
        values: 0x120
      - series: xrelay_chain_unseen_seconds{job="xrelay", instance="a", chain="base"}
        values: 1x120
      - series: indexer_tip_lag_blocks{job="xrelay", instance="a", chain="base"}
        values: 2x120
      - series: xrelay_chain_tip_age_seconds{job="xrelay", instance="a", chain="base"}
        values: 3x120
      - series: xrelay_undecodable_logs_total{job="xrelay", instance="a", chain="base"}
        values: 0x120
    promql_expr_test:
      - { eval_time: 120m, expr: *firing, exp_samples: [] }

  - name: a chain halts, and so falls behind
    interval: 1m
    input_series:
      - *up
      - series: xrelay_chain_halted{job="xrelay", instance="a", chain="base"}
        values: 0x10 1x60
      - series: indexer_tip_lag_blocks{job="xrelay", instance="a", chain="base"}
        values: 0x10 30+30x60
      - series: xrelay_chain_unseen_seconds{job="xrelay", instance="a", chain="base"}
        values: 1x70
      - series: xrelay_chain_tip_age_seconds{job="xrelay", instance="a", chain="base"}
        values: 2x10 60+60x60
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 60m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayChainHalted"}', value: 1 }] }

  - name: every endpoint of a chain goes down
    interval: 1m
    input_series:
      - *up
      - series: xrelay_chain_unseen_seconds{job="xrelay", instance="a", chain="base"}
        values: 1x10 60+60x60
      - series: indexer_tip_lag_blocks{job="xrelay", instance="a", chain="base"}
        values: 0x70
      - series: xrelay_chain_tip_age_seconds{job="xrelay", instance="a", chain="base"}
        values: 2x10 60+60x60
    promql_expr_test:
      - { eval_time: 14m, expr: *firing, exp_samples: [] }
      - { eval_time: 60m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayChainUnseen"}', value: 1 }] }

  - name: the tip catches up once, and then cannot
    interval: 1m
    input_series:
      - *up
      - series: xrelay_chain_halted{job="xrelay", instance="a", chain="base"}
        values: 0x60
      - series: indexer_tip_lag_blocks{job="xrelay", instance="a", chain="base"}
        values: 500-100x5 0x10 30+5x40
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayTipLagging"}', value: 1 }] }

  - name: the only node has pruned some history
    interval: 1m
    input_series:
      - *up
      - series: xrelay_chain_history_blocked{job="xrelay", instance="a", chain="base"}
        values: 1x60
      - series: xrelay_chain_history_blocks_left{job="xrelay", instance="a", chain="base"}
        values: 500x60
    promql_expr_test:
      - { eval_time: 5m, expr: *firing, exp_samples: [] }
      - { eval_time: 40m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayHistoryUnreadable"}', value: 1 }] }

  - name: a node answers, but has stopped syncing
    interval: 1m
    input_series:
      - *up
      - series: xrelay_chain_unseen_seconds{job="xrelay", instance="a", chain="base"}
        values: 1x60
      - series: indexer_tip_lag_blocks{job="xrelay", instance="a", chain="base"}
        values: 0x60
      - series: xrelay_chain_tip_age_seconds{job="xrelay", instance="a", chain="base"}
        values: 0+60x60
    promql_expr_test:
      - { eval_time: 30m, expr: *firing, exp_samples: [] }
      - { eval_time: 40m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayChainStill"}', value: 1 }] }

  - name: a log cannot be decoded
    interval: 1m
    input_series:
      - *up
      - series: xrelay_undecodable_logs_total{job="xrelay", instance="a", chain="base"}
        values: 0x10 1x30
    promql_expr_test:
      - { eval_time: 10m, expr: *firing, exp_samples: [] }
      - { eval_time: 12m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayUndecodableLogs"}', value: 1 }] }

  - name: history is filled for a while, and then no more
    interval: 1m
    input_series:
      - *up
      - series: xrelay_chain_history_blocks_left{job="xrelay", instance="a", chain="base"}
        values: 9000-100x40 5000x40
    promql_expr_test:
      - { eval_time: 45m, expr: *firing, exp_samples: [] }
      - { eval_time: 65m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayHistoryStuck"}', value: 1 }] }

  - name: a quick reorg, and then a slow one
    interval: 1m
    input_series:
      - *up
      - series: indexer_reorg_recovery_seconds_bucket{job="xrelay", instance="a", chain="base", le="1"}
        values: 0x5 1x40
      - series: indexer_reorg_recovery_seconds_bucket{job="xrelay", instance="a", chain="base", le="15"}
        values: 0x5 1x40
      - series: indexer_reorg_recovery_seconds_bucket{job="xrelay", instance="a", chain="base", le="60"}
        values: 0x5 1x14 2x25
      - series: indexer_reorg_recovery_seconds_bucket{job="xrelay", instance="a", chain="base", le="+Inf"}
        values: 0x5 1x14 2x25
    promql_expr_test:
      - { eval_time: 18m, expr: *firing, exp_samples: [] }
      - { eval_time: 25m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayReorgRecoverySlow"}', value: 1 }] }

  - name: no interop wallet can pay, with CCTP off
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="funds"}
        values: 1x2 0 1x60
      - series: xrelay_interop_queue_depth{job="xrelay", instance="a", queue="relay"}
        values: 1x60
    promql_expr_test:
      - { eval_time: 4m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayInteropBlocked"}', value: 1 }] }

  - name: interop sending is left paused
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="paused"}
        values: 3x60
      - series: xrelay_interop_queue_depth{job="xrelay", instance="a", queue="relay"}
        values: 3x60
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - { eval_time: 35m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayInteropHeld"}', value: 1 }] }

  - name: a gas tank stays short, with children behind its message
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="tank_funds"}
        values: 1x90
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="order"}
        values: 4x90
      - series: xrelay_interop_queue_depth{job="xrelay", instance="a", queue="relay"}
        values: 5x90
    promql_expr_test:
      - { eval_time: 55m, expr: *firing, exp_samples: [] }
      - { eval_time: 65m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayInteropTankShort"}', value: 1 }] }

  - name: unpaid messages wait on two replicas, and a busy queue stops draining
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="sponsorship"}
        values: 900x90
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="authorization"}
        values: 6x90
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="b", reason="authorization"}
        values: 6x90
      - series: xrelay_interop_queue_depth{job="xrelay", instance="a", queue="relay"}
        values: 10x90
      - series: xrelay_interop_relays_total{job="xrelay", instance="a", result="relayed"}
        values: 0+5x40 200x50
    promql_expr_test:
      - { eval_time: 55m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 65m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayInteropQueueStalled"}', value: 1 }],
        }

  - name: an interop wallet is stuck while a CCTP relay waits for its confirmations
    interval: 1m
    input_series:
      - *up
      - series: xrelay_wallet_stuck_nonces{job="xrelay", instance="a", chain_id="10", wallet="0xB", pool="interop-relay"}
        values: 1x10 0 1x40
      - series: xrelay_route_oldest_wait_seconds{job="xrelay", instance="a", route="default", chain_id="1", reason="mining"}
        values: 700x60
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 30m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayInteropTransactionStuck"}', value: 1 }],
        }

  - name: a third of the interop relays are slow, then all
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_relay_seconds_bucket{job="xrelay", instance="a", le="20"}
        values: 0+20x40 800x50
      - series: xrelay_interop_relay_seconds_bucket{job="xrelay", instance="a", le="60"}
        values: 0+30x90
      - series: xrelay_interop_relay_seconds_bucket{job="xrelay", instance="a", le="+Inf"}
        values: 0+30x90
    promql_expr_test:
      - { eval_time: 45m, expr: *firing, exp_samples: [] }
      - { eval_time: 65m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayInteropRelaysSlow"}', value: 1 }] }

  - name: interop messages expire and are cancelled, then one fails
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_relays_total{job="xrelay", instance="a", result="expired"}
        values: 0+1x60
      - series: xrelay_interop_relays_total{job="xrelay", instance="a", result="cancelled"}
        values: 0+1x60
      - series: xrelay_interop_relays_total{job="xrelay", instance="a", result="failed"}
        values: 0x30 1x30
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - { eval_time: 35m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayInteropRelayFailed"}', value: 1 }] }

  - name: refunds are claimed, then one fails
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_refunds_total{job="xrelay", instance="a", result="claimed"}
        values: 0+9x60
      - series: xrelay_interop_refunds_total{job="xrelay", instance="a", result="failed"}
        values: 0x30 1x30
    promql_expr_test:
      - { eval_time: 25m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 35m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayInteropRefundFailed"}', value: 1 }],
        }

  - name: a busy refund queue stops draining
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_queue_depth{job="xrelay", instance="a", queue="refund"}
        values: 8x90
      - series: xrelay_interop_refunds_total{job="xrelay", instance="a", result="claimed"}
        values: 0+5x40 200x50
    promql_expr_test:
      - { eval_time: 65m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 80m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayInteropRefundsStalled"}', value: 1 }],
        }

  - name: one chain's Drippie runs low
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_drippie_balance_eth{job="xrelay", instance="a", chain_id="10"}
        values: 2x20 0.6x20
      - series: xrelay_interop_drippie_balance_eth{job="xrelay", instance="b", chain_id="10"}
        values: 2x20 0.6x20
      - series: xrelay_interop_drippie_balance_eth{job="xrelay", instance="a", chain_id="130"}
        values: 9x40
    promql_expr_test:
      - { eval_time: 22m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayDrippieLow"}', value: 1 }] }

  - name: a drip loses a race, and later all fail
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_drips_total{job="xrelay", instance="a", chain_id="10", result="failed"}
        values: 0x10 1x20 2+1x20
    promql_expr_test:
      - { eval_time: 30m, expr: *firing, exp_samples: [] }
      - { eval_time: 40m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayDripsFailing"}', value: 1 }] }

  - name: the database grows past the size that the operator set
    interval: 1m
    input_series:
      - *up
      - series: xrelay_database_size_bytes{job="xrelay", instance="a"}
        values: 19e9x40 21e9x40
      - series: xrelay_database_size_alert_bytes{job="xrelay", instance="a"}
        values: 20e9x80
    promql_expr_test:
      - { eval_time: 65m, expr: *firing, exp_samples: [] }
      - { eval_time: 75m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayDatabaseLarge"}', value: 1 }] }

  - name: a gap in a mailbox's nonces closes, and a later one stays open
    interval: 1m
    input_series:
      - *up
      - series: xrelay_hyperlane_nonce_gaps{job="xrelay", instance="a", chain="base", chain_id="8453"}
        values: 1x10 0x10 2x30
    promql_expr_test:
      - { eval_time: 30m, expr: *firing, exp_samples: [] }
      - { eval_time: 40m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayHyperlaneNonceGap"}', value: 1 }] }

  - name: one read of the scraper's database fails, and later they all do
    interval: 1m
    input_series:
      - *up
      - series: xrelay_hyperlane_scraper_failures_total{job="xrelay", instance="a"}
        values: 0x9 1x9 2+1x20
    promql_expr_test:
      - { eval_time: 12m, expr: *firing, exp_samples: [] }
      - { eval_time: 15m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 25m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayHyperlaneScraperDown"}', value: 1 }],
        }

  - name: interop's budget runs out
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_waiting_messages{job="xrelay", instance="a", reason="budget"}
        values: 0x10 3x30
    promql_expr_test:
      - { eval_time: 20m, expr: *firing, exp_samples: [] }
      - { eval_time: 30m, expr: *firing, exp_samples: [{ labels: '{alertname="XrelayInteropBudgetSpent"}', value: 1 }] }

  - name: interop's webhook stops taking events
    interval: 1m
    input_series:
      - *up
      - series: xrelay_interop_webhook_oldest_seconds{job="xrelay", instance="a"}
        values: 0+60x90
    promql_expr_test:
      - { eval_time: 60m, expr: *firing, exp_samples: [] }
      - {
          eval_time: 70m,
          expr: *firing,
          exp_samples: [{ labels: '{alertname="XrelayInteropWebhooksLate"}', value: 1 }],
        }
