format: tickscope-case
version: 1
title: ''
notes:
- id: e368f5e9
  at: {time: '09:00:04.000000001', event: trade, orders: [0, 2], seq: 4}
  text: The only trade
data:
  symbol: OIL
  date: '2024-07-01'
  orders: '5:30611dfe4dd2ae25'
  trades: '1:039bb5a727fc014e'
  snapshots: '3:fa4af477efe3ca09'
