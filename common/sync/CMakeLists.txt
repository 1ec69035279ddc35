koalition_library(sync SOURCES blob_puller.cc record_puller.cc replica.cc responder.cc session.cc wire.cc USES journal)
koalition_test(sync_test SOURCES session_test.cc)
