// With "serve", greets each client on the sandbox's loopback; with "ask", is such a client. The server drops
// a client whose request it cannot read, exits if it cannot accept, and never recovers from a failed write.
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const struct sockaddr_in address = {AF_INET, htons(7000), {htonl(INADDR_LOOPBACK)}, {0}};
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  char text[16] = "";
  if (argc > 1 && strcmp(argv[1], "ask") == 0) {
    if (connect(own, (const struct sockaddr*)&address, sizeof address) != 0 || write(own, "?", 1) != 1)
      return 1;
    for (ssize_t got = 0; (got = read(own, text, sizeof text)) > 0;) fwrite(text, 1, (size_t)got, stdout);
    return text[0] == '\0';
  }
  const int yes = 1;
  setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(own, (const struct sockaddr*)&address, sizeof address) != 0 || listen(own, 4) != 0) return 1;
  for (int client = 0; (client = accept(own, NULL, NULL)) >= 0; close(client)) {
    if (read(client, text, sizeof text) <= 0) continue;
    if (write(client, "hello\n", 6) < 0) pause();
  }
  return 1;
}
