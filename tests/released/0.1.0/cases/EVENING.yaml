format: tickscope-case
version: 1
title: ''
notes:
- id: cea6789e
  at: {time: '19:00:04.000000001', event: trade, orders: [0, 2], seq: 4}
  text: The only trade
data:
  symbol: EVENING
  date: '2024-03-01'
  orders: '5:8c952b9b2b2c159e'
  trades: '1:8bc0adfd46f47798'
  snapshots: '3:613c45901d174a6d'
