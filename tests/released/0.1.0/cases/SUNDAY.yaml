format: tickscope-case
version: 1
title: ''
notes:
- id: b2b1d0dc
  at: {time: '17:10:04.000000001', event: trade, orders: [0, 2], seq: 4}
  text: The only trade
data:
  symbol: SUNDAY
  date: '2024-03-03'
  orders: '5:a64ca37bd9bb93f2'
  trades: '1:771420ff87ca20df'
  snapshots: '3:d75492c5a74819f4'
