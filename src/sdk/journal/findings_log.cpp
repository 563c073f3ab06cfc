#include "sdk/journal/findings_log.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "report/json.hpp"

namespace ferry::sdk {
namespace {

using Json = nlohmann::ordered_json;

std::string appended_text(int file) {
  const off_t end = lseek(file, 0, SEEK_END);
  std::string text(std::min(static_cast<std::size_t>(end) - sizeof(Journal), gib), '\0');
  if (pread(file, text.data(), text.size(), sizeof(Journal)) != std::ssize(text))
    refuse("their log cannot be read");
  return text;
}

std::vector<check::Report> reports_in(std::string_view text) {
  std::map<std::uint32_t, check::Report> by_process;
  for (const std::string& line : split(text, '\n')) {
    const Json record = Json::parse(line);
    check::Report& report = by_process[record.at("process")];
    if (record.at("final")) report = {};
    report.merge(check::parse_report(record));
  }
  std::vector<check::Report> reports;
  for (auto& [process, report] : by_process) reports.push_back(std::move(report));
  return reports;
}

}  // namespace

OwnJournal::OwnJournal(Journal::Reader reader) {
  file_.resize(sizeof(Journal));
  journal_ = map_journal(file_.descriptor());
  if (!journal_) fail(Error::Kind::out_of_memory, "cannot map shared memory");
  journal_->reader = reader;
}

void OwnJournal::collect_into(check::Report& report) const {
  if (journal_->has_unchecked_launch)
    report.skip("all", "in a program that this one started, which was built without checks");
  if (journal_->checked_processes == 0) return;
  try {
    // A checked program may have closed the descriptor, and opened another file under its number.
    const Descriptor file = open_journal();
    if (!file) refuse("their log was closed");
    for (check::Report& other : reports_in(appended_text(file.get())))
      report.merge(std::move(other));
  } catch (const Error& error) {
    report.doubt = error.what();
  } catch (const Json::exception&) {
    report.doubt = "their log is damaged";
  }
  if (journal_->unsettled_processes != 0) {
    report.doubt = journal_->reader == Journal::Reader::ferry_exec
                       ? "a checked program was killed before its end"
                       : "a process was killed while a kernel or a copy was under way, or before "
                         "it had used a result with gaps";
  }
  if (const int code = journal_->append_error)
    report.doubt = "a process could not record them: " + std::generic_category().message(code);
}

void FindingsLog::add_news(check::Report so_far) {
  std::erase_if(so_far.findings, [&](const check::Finding& finding) {
    return !appended_.insert(identity_of(finding)).second;
  });
  so_far.traffic.clear();
  so_far.suppressed = 0;
  append(so_far, false);
}

void FindingsLog::conclude(const check::Report& report) {
  append(report, true);
  // Whatever is found afterwards, as in a library's destructor, makes a report of its own.
  number_ = journal_.checked_processes++;
  appended_.clear();
}

void FindingsLog::set_settled(bool is_settled) {
  if (std::exchange(is_settled_, is_settled) == is_settled) return;
  is_settled ? --journal_.unsettled_processes : ++journal_.unsettled_processes;
}

void FindingsLog::append(const check::Report& report, bool is_final) const {
  if (report.is_blank() && appended_.empty()) return;
  Json record{{"process", number_}, {"final", is_final}};
  record.update(to_json(report));
  const std::string line = record.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  // A program that reports to `ferry exec` holds another journal, for its own children.
  const bool is_for_exec = journal_.reader == Journal::Reader::ferry_exec;
  const Descriptor file = open_journal(is_for_exec ? getppid() : getpid());
  if (!file) {
    journal_.append_error = EACCES;
  } else if (const ssize_t count = write(file.get(), line.data(), line.size());
             count != std::ssize(line)) {
    journal_.append_error = count < 0 ? errno : EFBIG;
  }
}

}  // namespace ferry::sdk
