/* Additions to GNU ld's own layout. They change the binary's size and memory, and never what it does.
   Cargo does not know of this file, so touch src/main.rs after changing it.

   The kernel maps a program in runs of pages, so one function that is called makes its neighbours resident too. Code and
   tables that a plain wait does not use are therefore kept together. A Rust name holds each part of its path after
   that part's length, and the first pattern that matches wins. */
SECTIONS {
  /* A panic aborts, so nothing unwinds Rust's frames. */
  /DISCARD/ : { *.rcgu.o(.eh_frame) }

  .text.shared : {
    /* These bear the name of the type that they were first made for, and serve every type of its shape. */
    *(.text.*drop_in_place* .text.*drop_slow* .text.*7raw_vec* .text.*begin_short_backtrace*)
    *(.text.*copy_from_slice_impl* .text.*12slice_insert* .text.*9mergesort*)
    /* And these are all that a plain wait uses of what is otherwise rare. */
    *(.text.*18ArgValueCandidates* .text.*7explain6causes* .text.*16is_kustomization* .text.*3url7dialect*)
    *libc.a:nss_database.o(.text) *libc.a:nss_module.o(.text) *libc.a:nss_action*.o(.text)
  }

  .text.rare : {
    /* Backtraces, help and the other commands. */
    *(.text.*_5gimli[0-9]* .text.*_9addr2line[0-9]* .text.*_14rustc_demangle[0-9]* .text.*12backtrace_rs*)
    *(.text.*_4glob[0-9]* .text.*_13clap_complete[0-9]* .text.*13help_template* .text.*9readygate4lint* .text.*7command4rbac* .text.*3fmt5Debug*)
    *(.text.*6config10entrypoint* .text.*12clap_builder6output* .text.*3sys7process*)
    /* What only a pipeline asks for. */
    *(.text.*7cluster4logs* .text.*8job_logs* .text.*6report6github* .text.*6report6values* .text.*8jsonpath8template*)
    /* Causes. */
    *(.text.*9readygate7explain* .text.*_4jiff[0-9]* .text.*_9jiff_core[0-9]*)
    /* Evidence beyond a workload's Pods. */
    *(.text.*7inquiry6events* .text.*7inquiry8revision* .text.*7inquiry9workloads* .text.*7descent* .text.*6gitops*)
    *(.text.*8evidence5stuck* .text.*8evidence6custom* .text.*8webhooks* .text.*9readiness7compare*)
    /* Custom kinds, manifests and rarer ways to a cluster. */
    *(.text.*9catalogue* .text.*7general* .text.*9discovery* .text.*8manifest* .text.*11other_kinds* .text.*9endpoints*)
    *(.text.*5tls12* .text.*5proxy* .text.*6plugin* .text.*14VariantDecoder* .text.*_11miniz_oxide[0-9]*)
    /* Probes. */
    *(.text.*9readygate5probe* .text.*_2h2[0-9]* .text.*_4bson[0-9]* .text.*_17postgres_protocol[0-9]* .text.*_4sha2[0-9]*)
    *(.text.*_10stringprep[0-9]* .text.*_4sha1[0-9]* .text.*_3md5[0-9]* .text.*5hyper5proto2h2* .text.*_10iri_string[0-9]* .text.*_19rustls_native_certs[0-9]*)
    *(.text.*_3rsa[0-9]* .text.*_13crypto_bigint[0-9]* .text.*_16curve25519_dalek[0-9]* .text.*_13ed25519_dalek[0-9]*)
    /* The C library's resolver and what comes in with it, and its routines for other processors. */
    *libc.a:*printf*.o(.text) *libc.a:*strto[dfl]*_l.o(.text) *libc.a:gconv*.o(.text) *libc.a:*locale*.o(.text)
    *libc.a:*gettext*.o(.text) *libc.a:w[fg]*.o(.text) *libc.a:res_*.o(.text) *libc.a:ns[s_]*.o(.text) *libc.a:nscd*.o(.text)
    *libc.a:files-*.o(.text) *libc.a:dns-*.o(.text) *libc.a:getaddrinfo.o(.text)
    *libc.a:*case*-*.o(.text*) *libc.a:*cat-*.o(.text*) *libc.a:wcs*-*.o(.text*) *libc.a:*-ssse3*.o(.text*) *libc.a:*-rtm.o(.text*)
  }
} INSERT AFTER .text;

SECTIONS {
  .rodata.rare : {
    *(.rodata.*11encoding_rs* .rodata.*21unicode_normalization* .rodata.*k25519Precomp* .rodata.*16curve25519_dalek*)
    *libc.a:C-*.o(.rodata*) *libc.a:fpioconst.o(.rodata*)
  }
} INSERT AFTER .rodata;
