//! Block truncation codecs (BTC, EDBTC, ODBTC, DBSBTC) and the .btc file.
