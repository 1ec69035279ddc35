koalition_library(journal
  SOURCES admission.cc blobs.cc certificates.cc crypto.cc data_folder.cc journal.cc memory_store.cc origins.cc
          range_set.cc record.cc sqlite_store.cc
  USES messages OpenSSL::Crypto SQLite::SQLite3)
koalition_test(journal_test SOURCES store_test.cc trust_test.cc)
