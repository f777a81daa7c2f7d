format: tickscope-case
version: 1
title: ''
notes:
- id: a7dff926
  at: {time: '10:00:04.000000001', event: trade, orders: [0, 2], seq: 4}
  text: The only trade
data:
  symbol: STOCK
  date: '2024-07-01'
  orders: '5:a2ff2a076a788dc4'
  trades: '1:fb3f08874914b481'
  snapshots: '3:60c9e804058e510a'
