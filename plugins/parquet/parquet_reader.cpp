// The optional Parquet reader: one C function over Apache Arrow, which the program loads when it meets such a file.
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>

#include <algorithm>
#include <string>

namespace {

/// Arrow's batches do not keep their file open by themselves.
class Batches : public arrow::RecordBatchReader {
 public:
  arrow::Status open(const char* path) {
    parquet::ReaderProperties file_settings;
    file_settings.enable_buffered_stream();  // A page at a time, so that memory does not follow a row group's size.
    file_settings.set_buffer_size(1 << 16);
    file_settings.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    ARROW_RETURN_NOT_OK(builder.OpenFile(path, false, file_settings));

    parquet::ArrowReaderProperties settings(true);
    settings.set_pre_buffer(false);
    // Spark's old timestamps would overflow nanoseconds in dates such as 9999-12-31.
    settings.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    const int columns = builder.raw_reader()->metadata()->num_columns();
    settings.set_batch_size(std::clamp((1 << 22) / (columns + 1), 256, 1 << 16));
    ARROW_ASSIGN_OR_RAISE(file_, builder.properties(settings)->Build());
    ARROW_ASSIGN_OR_RAISE(batches_, file_->GetRecordBatchReader());
    return arrow::Status::OK();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      ARROW_RETURN_NOT_OK(batches_->ReadNext(batch));
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
    return *batch ? (*batch)->ValidateFull() : arrow::Status::OK();
  }

 private:
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

}  // namespace

/// Null, or what went wrong. The number in the name is the version of this interface.
extern "C" const char* hanse_open_parquet_1(const char* path, ArrowArrayStream* out) {
  thread_local std::string problem;
  const auto batches = std::make_shared<Batches>();
  arrow::Status status = batches->open(path);
  if (status.ok()) status = arrow::ExportRecordBatchReader(batches, out);
  problem = status.message();
  return status.ok() ? nullptr : problem.c_str();
}
