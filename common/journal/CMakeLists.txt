koalition_library(journal
  SOURCES admission.cc blobs.cc certificates.cc crypto.cc data_folder.cc journal.cc memory_store.cc origins.cc
          postgres.cc postgres_bus.cc postgres_store.cc range_set.cc record.cc sqlite_store.cc
  USES messages OpenSSL::Crypto PostgreSQL::PostgreSQL SQLite::SQLite3)
koalition_test(journal_test SOURCES postgres_test.cc store_test.cc trust_test.cc)
