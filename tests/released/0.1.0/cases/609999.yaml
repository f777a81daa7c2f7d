format: tickscope-case
version: 1
title: ''
notes:
- id: f4238626
  at: {time: '10:00:02.350', event: trade, orders: [1, 0], seq: 3}
  text: The only trade
data:
  symbol: '609999'
  date: '2024-03-01'
  orders: '2:f70598c0e7dc21bc'
  trades: '1:a3000eeb6a0cf1f2'
  snapshots: '1:81475d8efe1341d6'
