format: tickscope-case
version: 1
title: ''
notes:
- id: '52b26d2b'
  at: {time: '09:30:01.000', event: trade, orders: [11, 0]}
  text: The only trade
data:
  symbol: LOBS
  date: '2024-03-01'
  orders: '2:3f0a94d3b6bc48c8'
  trades: '1:d287a09a29c3bab4'
  snapshots: '3:b024e266852dab24'
