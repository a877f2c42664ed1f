// SPDX-License-Identifier: MIT
//
// Windows has no signals. Ctrl-C, Ctrl-Break and closing the console each start a thread, which
// calls a handler.
#include "platform/process.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/windows/handles.hpp"

// The C runtime's own splitting of the command line, which MinGW's headers do not declare.
extern "C" int __wgetmainargs(int* count, wchar_t*** arguments, wchar_t*** environment,
                              int expands_wildcards, int* new_mode);

namespace flatring::host {
namespace {

// Makes the console take UTF-8 and control codes. The shell shares it, so this is undone at exit.
class console_modes {
 public:
  console_modes() {
    SetConsoleOutputCP(CP_UTF8);
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
      const HANDLE screen = GetStdHandle(stream);
      DWORD mode = 0;
      if (!GetConsoleMode(screen, &mode)) continue;
      // Both may be one screen, whose first mode must be restored last.
      earlier_.emplace(earlier_.begin(), screen, mode);
      SetConsoleMode(screen, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
  }
  ~console_modes() {
    for (const auto& [screen, mode] : earlier_) SetConsoleMode(screen, mode);
    SetConsoleOutputCP(code_page_);
  }

 private:
  UINT code_page_ = GetConsoleOutputCP();
  std::vector<std::pair<HANDLE, DWORD>> earlier_;
};

std::optional<console_modes> console_set_up;
std::atomic<bool> stop_is_caught;
std::atomic<bool> stop_came;

// The handler takes this lock, so it waits while a signal_delay lives.
std::recursive_mutex ending;
std::set<const wchar_t*> unfinished;

BOOL WINAPI handle_stop(DWORD event) {
  stop_came = true;
  if (stop_is_caught) {
    // After any other event, the process ends when this returns. Windows waits some seconds.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
  }
  const std::lock_guard lock(ending);
  for (const wchar_t* path : unfinished) DeleteFileW(path);
  console_set_up.reset();
  ExitProcess(STATUS_CONTROL_C_EXIT);
}

// SQLite opens a file so that it cannot be removed, which would leave an unfinished export behind.
HANDLE WINAPI open_removable(LPCWSTR path, DWORD access, DWORD sharing,
                             LPSECURITY_ATTRIBUTES security, DWORD creation, DWORD flags,
                             HANDLE model) {
  return CreateFileW(path, access, sharing | FILE_SHARE_DELETE, security, creation, flags, model);
}

}  // namespace

// Windows lets no mapped file shrink, and has no limit on the size of a process's files.
void prepare_process(int /*failure_code*/) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) _setmode(stream, _O_BINARY);
  console_set_up.emplace();
  SetConsoleCtrlHandler(handle_stop, TRUE);
}

std::vector<std::string> arguments_in_utf8(int count, char** /*arguments*/) {
  wchar_t** wide = nullptr;
  wchar_t** environment = nullptr;
  int new_mode = 0;
  __wgetmainargs(&count, &wide, &environment, 0, &new_mode);
  std::vector<std::string> words;
  for (int index = 1; index < count; ++index) {
    words.push_back(std::filesystem::path(wide[index]).string());
  }
  return words;
}

uint64_t process_number() { return GetCurrentProcessId(); }

void write_if_possible(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void catch_stop_signals() { stop_is_caught = true; }
bool stop_requested() { return stop_came; }

void remove_at_signal(const std::filesystem::path& path) {
  const std::lock_guard lock(ending);
  sqlite3_vfs* const files = sqlite3_vfs_find(nullptr);
  files->xSetSystemCall(files, "CreateFileW",
                        reinterpret_cast<sqlite3_syscall_ptr>(open_removable));
  unfinished.insert(path.c_str());
}

void forget_at_signal(const std::filesystem::path& path) {
  const std::lock_guard lock(ending);
  unfinished.erase(path.c_str());
}

struct signal_delay::hold {
  std::lock_guard<std::recursive_mutex> lock{ending};
};

signal_delay::signal_delay() : hold_(std::make_unique<hold>()) {}
signal_delay::~signal_delay() = default;

bool signal_delay::one_waits() const { return stop_came; }

}  // namespace flatring::host
