/* Additions to GNU ld's own layout. After changing this, touch src/main.rs: cargo does not know of it. */
SECTIONS {
  /DISCARD/ : { *.rcgu.o(.eh_frame) }
} INSERT AFTER .text;
