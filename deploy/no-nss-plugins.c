/* Linked into the static binary. Even a static glibc loads the plug-ins that /etc/nsswitch.conf
 * names, and they were built for the machine's glibc, so they crash in ours. This keeps look-ups
 * to the two sources that glibc has had built in since 2.34. */
#include <nss.h>

__attribute__((constructor)) static void use_built_in_sources(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("services", "files");
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("group", "files");
}
