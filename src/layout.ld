/* Written by tests/bench/layout.py.

   Linux maps a file's pages sixteen at a time, so code that runs brings its neighbours into memory
   with it. Here the code that editing runs stands together. A name that no longer exists does no harm.

   The copies of a generic function differ only in a hash, which changes with the compiler and with
   Cargo.lock. Where it has, the last part keeps all of the copies near. */
SECTIONS {
  .text.editing : {
    *(.text .text.main .text._R* .text.unlikely._R*)
    /* The client */
    *(
.text*._ZN115_$LT$core..panic* .text*._ZN123_$LT$nix* .text*._ZN3nix3sys6signal* .text*._ZN3nix3sys8signalfd* .text*._ZN3nix4poll6PollFd3new*
.text*._ZN3nix6unistd3Uid9effective* .text*._ZN3std2rt* .text*._ZN3std3env6var_os* .text*._ZN3std6thread9lifecycle15spawn_unchecked28_$u*
.text*._ZN4core3ptr106drop_in_place$LT$std..io* .text*._ZN4core3ptr124drop_in_place$LT$core..result..Result$LT$crossterm*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..signal..Intent$GT$* .text*._ZN4core3ptr55drop_in_place$LT$warpdeck..session*
.text*._ZN4core3ptr70drop_in_place$LT$std* .text*._ZN4core3ptr775drop_in_place$LT$core* .text*._ZN4dirs* .text*._ZN55_$LT$nix* .text*._ZN64_$LT$nix*
.text*._ZN65_$LT$nix* .text*._ZN6blake310ChunkState* .text*._ZN6blake316hash_all_at_once* .text*._ZN6blake34Hash* .text*._ZN6blake34hash*
.text*._ZN6blake36Output9root_hash* .text*._ZN6blake38platform* .text*._ZN73_$LT$nix*
.text*._ZN74_$LT$crossterm..event..KeyModifiers$u20$as$u20$bitflags..traits..Flags$GT$4bits* .text*._ZN74_$LT$nix*
.text*._ZN75_$LT$crossterm..event..KeyEventState$u20$as$u20$bitflags..traits..Flags$GT$4bits*
.text*._ZN78_$LT$warpdeck..cli..Subcommand$u20$as$u20$clap_builder..derive..Subcommand$GT$14has_subcommand*
.text*._ZN86_$LT$crossterm..event..KeyboardEnhancementFlags$u20$as$u20$bitflags..traits..Flags$GT$4bits* .text*._ZN8arrayvec12array_string*
.text*._ZN8dirs_sys21target_unix_not_redox* .text*._ZN8postcard2de* .text*._ZN8postcard3ser10serializer* .text*._ZN8warpdeck3cli4main17h*
.text*._ZN8warpdeck3cli4open* .text*._ZN8warpdeck4host11environment11Environment7current* .text*._ZN8warpdeck4main*
.text*._ZN8warpdeck4text7storage7private11SpareFolder2of* .text*._ZN8warpdeck7folders7Folders* .text*._ZN8warpdeck7runtime6server7process13start_session*
.text*._ZN8warpdeck7session3tty* .text*._ZN8warpdeck7session6client* .text*._ZN8warpdeck7session6decode* .text*._ZN8warpdeck7session8protocol4send*
.text*._ZN8warpdeck7session8registry8sessions* .text*._ZN8warpdeck8settings10project_of* .text*._ZN9crossterm* .text*17h0176fc* .text*17h03cbe0*
.text*17h054043* .text*17h05716b* .text*17h089517* .text*17h08a7c3* .text*17h08a98b* .text*17h093547* .text*17h0961ae* .text*17h09bf92* .text*17h0a6b22*
.text*17h0c18bc* .text*17h0d8e05* .text*17h0dd601* .text*17h0ec553* .text*17h118f3c* .text*17h11eedb* .text*17h126c22* .text*17h16dd37* .text*17h16ed9c*
.text*17h171b09* .text*17h17d66b* .text*17h19593a* .text*17h19801e* .text*17h1cdb08* .text*17h1f721e* .text*17h1f89ce* .text*17h1ff1b1* .text*17h202d4a*
.text*17h22a52a* .text*17h22c8a7* .text*17h241d53* .text*17h24908c* .text*17h262a22* .text*17h28108b* .text*17h28cec1* .text*17h29668c* .text*17h29f2f0*
.text*17h2a01ea* .text*17h2bc036* .text*17h2e2101* .text*17h2f1d85* .text*17h3199f0* .text*17h32ef57* .text*17h333738* .text*17h347a37* .text*17h351fd1*
.text*17h363e56* .text*17h377cf4* .text*17h378ff3* .text*17h379613* .text*17h38ce56* .text*17h39f7ba* .text*17h3affa9* .text*17h3c21eb* .text*17h42f953*
.text*17h43dc43* .text*17h44b8bd* .text*17h465e13* .text*17h46e05b* .text*17h49ca97* .text*17h4b9d2c* .text*17h4c0d31* .text*17h503a9b* .text*17h508c90*
.text*17h50dc68* .text*17h538491* .text*17h53f0b9* .text*17h55cfe9* .text*17h5690c4* .text*17h59f30e* .text*17h5a7cd2* .text*17h5acb8b* .text*17h5b13e6*
.text*17h5e2a3e* .text*17h63a0a1* .text*17h696d9e* .text*17h6ab9b1* .text*17h6abce8* .text*17h6c0505* .text*17h6c9c50* .text*17h6dadd1* .text*17h6e3c73*
.text*17h7108e6* .text*17h71a66f* .text*17h71bb00* .text*17h71eadd* .text*17h72849e* .text*17h72b9e2* .text*17h7349a0* .text*17h739b87* .text*17h7414c6*
.text*17h744640* .text*17h75f2f1* .text*17h76e6dc* .text*17h76ee7f* .text*17h772c82* .text*17h77d45c* .text*17h78393f* .text*17h7a8991* .text*17h7b0bb8*
.text*17h7ba3a1* .text*17h7c320e* .text*17h7cd20f* .text*17h7e21ab* .text*17h7e506c* .text*17h7f79f3* .text*17h80f6a9* .text*17h81fae1* .text*17h84e25c*
.text*17h856e3b* .text*17h87198d* .text*17h87b617* .text*17h87e5ed* .text*17h88ba17* .text*17h88feec* .text*17h8b5db6* .text*17h8c15ca* .text*17h8cae20*
.text*17h8da456* .text*17h8e4d2c* .text*17h8f2f50* .text*17h90fc57* .text*17h91ea68* .text*17h92d6ba* .text*17h94d815* .text*17h956e12* .text*17h972030*
.text*17h97990d* .text*17h98b211* .text*17h9941be* .text*17h9c6d9a* .text*17h9c83f3* .text*17h9dd8f7* .text*17h9e2a25* .text*17ha0862b* .text*17ha1a5e3*
.text*17ha46de4* .text*17ha5b9a3* .text*17ha61646* .text*17ha616ad* .text*17ha6b71e* .text*17ha809ce* .text*17ha86671* .text*17ha8b8b6* .text*17haa4544*
.text*17hab238b* .text*17had3c9e* .text*17hae1270* .text*17hb1c2c7* .text*17hb1d9a4* .text*17hb2e763* .text*17hb7a857* .text*17hb7f459* .text*17hb92cee*
.text*17hb998ed* .text*17hba0c2c* .text*17hbadca3* .text*17hbb1dcb* .text*17hbc25e3* .text*17hbccf19* .text*17hbd5084* .text*17hbe3d3e* .text*17hbe51be*
.text*17hbe9345* .text*17hbec120* .text*17hc156cb* .text*17hc2933a* .text*17hc46d4e* .text*17hc58b00* .text*17hc65a60* .text*17hc96d3c* .text*17hcec620*
.text*17hcfaea6* .text*17hd16dfc* .text*17hd282b9* .text*17hd2e996* .text*17hd4ab5f* .text*17hd53400* .text*17hd5de26* .text*17hd6fadb* .text*17hd7022b*
.text*17hd71565* .text*17hd78ac9* .text*17hd7ae83* .text*17hd8f8b1* .text*17hd9700c* .text*17hda17f2* .text*17hda1fda* .text*17hde9784* .text*17he1508c*
.text*17he275f0* .text*17he485ca* .text*17he759cc* .text*17he86294* .text*17he9b334* .text*17hea9c21* .text*17head0f7* .text*17heb3246* .text*17hec3331*
.text*17hecd3f7* .text*17hee296c* .text*17hef1230* .text*17hf0b31d* .text*17hf46456* .text*17hf49dd9* .text*17hf570ad* .text*17hf64e9f* .text*17hf65cd5*
.text*17hf67a15* .text*17hf6d14d* .text*17hf8cb57* .text*17hf8cde6* .text*17hf9b763* .text*17hfa2575* .text*17hfa25c2* .text*17hfb3adb* .text*17hfcf2e6*
.text*17hfffe17*
    )
    /* Typing */
    *(
.text*._ZN100_$LT$unicode_segmentation* .text*._ZN102_$LT$ratatui_core*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info* .text*._ZN105_$LT$syntect*
.text*._ZN106_$LT$regex_automata..meta..strategy..ReverseSuffix$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info*
.text*._ZN106_$LT$regex_automata..meta..strategy..ReverseSuffix$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots*
.text*._ZN108_$LT$regex_automata..meta..strategy..ReverseAnchored$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info*
.text*._ZN109_$LT$regex_automata* .text*._ZN109_$LT$tokio* .text*._ZN10serde_core3ser5impls78_$LT$impl$u20$serde_core..ser..Serialize$u20$for$u20$std*
.text*._ZN111_$LT$regex_automata* .text*._ZN11fancy_regex2vm* .text*._ZN11fancy_regex5Regex17captures_from_pos* .text*._ZN11fancy_regex8Captures*
.text*._ZN11str_indices*
.text*._ZN122_$LT$regex_automata..util..prefilter..aho_corasick..AhoCorasick$u20$as$u20$regex_automata..util..prefilter..PrefilterI$GT$4find*
.text*._ZN12aho_corasick11ahocorasick11AhoCorasick* .text*._ZN12aho_corasick11ahocorasick28enforce_anchored_consistency*
.text*._ZN12aho_corasick6packed3api8Searcher12find_in_slow* .text*._ZN12aho_corasick6packed9rabinkarp* .text*._ZN12notify_types5event5Event*
.text*._ZN12ratatui_core* .text*._ZN12regex_syntax21try_is_word_character* .text*._ZN133_$LT$smallvec*
.text*._ZN137_$LT$aho_corasick..packed..teddy..builder..x86_64..SlimAVX2$LT$1_usize$GT$$u*
.text*._ZN137_$LT$aho_corasick..packed..teddy..builder..x86_64..SlimAVX2$LT$2_usize$GT$$u* .text*._ZN14regex_automata3dfa5regex*
.text*._ZN14regex_automata3dfa6search8find_fwd* .text*._ZN14regex_automata3dfa6search8find_rev* .text*._ZN14regex_automata3dfa9automaton9Automaton*
.text*._ZN14regex_automata4meta5regex5Regex12search_slots* .text*._ZN14regex_automata4meta5regex5Regex15create_captures*
.text*._ZN14regex_automata4meta5regex9RegexInfo* .text*._ZN14regex_automata4util8alphabet4Unit*
.text*._ZN14regex_automata4util8captures14GroupInfoInner11pattern_len* .text*._ZN14regex_automata4util8captures8Captures3all*
.text*._ZN14regex_automata4util8captures8Captures9group_len* .text*._ZN14regex_automata6hybrid5regex5Regex* .text*._ZN14regex_automata6hybrid6search8find_fwd*
.text*._ZN20unicode_segmentation6tables14is_incb_linker* .text*._ZN20unicode_segmentation8grapheme10check_pair*
.text*._ZN20unicode_segmentation8grapheme14GraphemeCursor11is_boundary* .text*._ZN20unicode_segmentation8grapheme14GraphemeCursor17grapheme_category*
.text*._ZN37_$LT$u* .text*._ZN38_$LT$u* .text*._ZN3mio3sys4unix5waker* .text*._ZN3mio4poll4Poll4poll* .text*._ZN3mio5event5event*
.text*._ZN3mio5waker5Waker4wake* .text*._ZN3std4sync6poison5mutex14Mutex$LT$T$GT$4lock* .text*._ZN44_$LT$$RF$T$u*
.text*._ZN4core3ptr100drop_in_place$LT$std..sync..poison..mutex..MutexGuard$LT$tokio* .text*._ZN4core3ptr103drop_in_place$LT$warpdeck*
.text*._ZN4core3ptr117drop_in_place$LT$alloc..vec..Vec$LT$core* .text*._ZN4core3ptr170drop_in_place$LT$core..iter* .text*._ZN4core3ptr220drop_in_place$LT$core*
.text*._ZN4core3ptr41drop_in_place$LT$warpdeck..app* .text*._ZN4core3ptr44drop_in_place$LT$ropey* .text*._ZN4core3ptr48drop_in_place$LT$warpdeck..ui..canvas*
.text*._ZN4core3ptr498drop_in_place$LT$$LP$tokio* .text*._ZN4core3ptr49drop_in_place$LT$alloc..vec* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..layout*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..signal* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..text*
.text*._ZN4core3ptr51drop_in_place$LT$warpdeck..geometry* .text*._ZN4core3ptr54drop_in_place$LT$$u5b$core*
.text*._ZN4core3ptr57drop_in_place$LT$$u5b$notify_types* .text*._ZN4core3ptr58drop_in_place$LT$warpdeck..session*
.text*._ZN4core3ptr59drop_in_place$LT$warpdeck..app..buffers* .text*._ZN4core3ptr59drop_in_place$LT$warpdeck..geometry*
.text*._ZN4core3ptr61drop_in_place$LT$regex_automata..util..captures* .text*._ZN4core3ptr62drop_in_place$LT$warpdeck..text..highlight*
.text*._ZN4core3ptr67drop_in_place$LT$syntect..parsing..syntax_definition* .text*._ZN4core3ptr67drop_in_place$LT$warpdeck..app..editor*
.text*._ZN4core3ptr70drop_in_place$LT$core..option..Option$LT$tokio* .text*._ZN4core3ptr72drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..ui..notes*
.text*._ZN4core3ptr75drop_in_place$LT$tokio..runtime..scheduler* .text*._ZN4core3ptr80drop_in_place$LT$alloc..vec..Vec$LT$syntect*
.text*._ZN4core3ptr80drop_in_place$LT$alloc..vec..into_iter* .text*._ZN4core3ptr81drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$warpdeck*
.text*._ZN4core3ptr88drop_in_place$LT$alloc..collections* .text*._ZN4core3ptr99drop_in_place$LT$alloc..collections* .text*._ZN4core3str6traits*
.text*._ZN4core4iter8adapters5chain* .text*._ZN4itoa19slice_buffer_to_str* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$8truncate*
.text*._ZN5alloc4sync17Weak$LT$T$C$A$GT$* .text*._ZN5alloc5boxed4iter* .text*._ZN5alloc7raw_vec19RawVec$LT$T$C$A$GT$* .text*._ZN5ropey4iter5Bytes*
.text*._ZN5ropey4iter5Chars17new_with_range_at* .text*._ZN5ropey4iter5Chars9prev_impl* .text*._ZN5ropey4iter5Lines17new_with_range_at*
.text*._ZN5ropey4iter5Lines9next_impl* .text*._ZN5ropey4iter6Chunks* .text*._ZN5ropey4rope4Rope10try_remove* .text*._ZN5ropey4rope4Rope15insert_internal*
.text*._ZN5ropey4rope4Rope16try_char_to_byte* .text*._ZN5ropey4rope4Rope16try_char_to_line* .text*._ZN5ropey4rope4Rope16try_line_to_byte*
.text*._ZN5ropey4rope4Rope16try_line_to_char* .text*._ZN5ropey4rope4Rope22pull_up_singular_nodes* .text*._ZN5ropey4rope4Rope8get_char*
.text*._ZN5ropey4rope4Rope8lines_at* .text*._ZN5ropey4tree13node_children12NodeChildren13combined_info*
.text*._ZN5ropey4tree13node_children12NodeChildren15search_byte_idx* .text*._ZN5ropey4tree13node_children12NodeChildren15search_char_idx*
.text*._ZN5ropey4tree13node_children12NodeChildren6insert* .text*._ZN5ropey4tree4node4Node16is_char_boundary*
.text*._ZN5ropey4tree4node4Node17get_chunk_at_byte* .text*._ZN5ropey4tree4node4Node17get_chunk_at_char* .text*._ZN5ropey4tree4node4Node17remove_char_range17h*
.text*._ZN5ropey4tree4node4Node23get_chunk_at_line_break* .text*._ZN5ropey4tree4node4Node9leaf_text* .text*._ZN5ropey4tree4node4Node9text_info*
.text*._ZN5ropey4tree9node_text8NodeText10insert_str* .text*._ZN5ropey4tree9node_text8NodeText16insert_str_split*
.text*._ZN5ropey4tree9node_text8NodeText8push_str* .text*._ZN5ropey4tree9node_text8NodeText8truncate* .text*._ZN5ropey4tree9text_info* .text*._ZN5ropey5slice*
.text*._ZN5ropey9str_utils* .text*._ZN5tokio4sync4mpsc9unbounded26UnboundedReceiver$LT$T$GT$* .text*._ZN5tokio4sync4task*
.text*._ZN5tokio4sync6notify15NotifiedProject* .text*._ZN5tokio4sync6notify18AtomicNotification* .text*._ZN5tokio4sync6notify6Notify8notified*
.text*._ZN5tokio4task4coop* .text*._ZN5tokio4time* .text*._ZN5tokio4util* .text*._ZN5tokio6macros* .text*._ZN5tokio6signal11make_future*
.text*._ZN5tokio6signal8RxFuture* .text*._ZN5tokio7runtime2io12registration12Registration10poll_ready*
.text*._ZN5tokio7runtime2io12registration12Registration15clear_readiness* .text*._ZN5tokio7runtime2io12scheduled_io* .text*._ZN5tokio7runtime2io6driver6Driver*
.text*._ZN5tokio7runtime2io6driver6Handle6unpark* .text*._ZN5tokio7runtime4time* .text*._ZN5tokio7runtime5Timer* .text*._ZN5tokio7runtime6driver*
.text*._ZN5tokio7runtime6signal* .text*._ZN5tokio7runtime7context6budget* .text*._ZN5tokio7runtime7context7current12with_current*
.text*._ZN5tokio7runtime7metrics5batch* .text*._ZN5tokio7runtime9scheduler* .text*._ZN60_$LT$tempfile* .text*._ZN64_$LT$crossterm* .text*._ZN67_$LT$$u*
.text*._ZN67_$LT$inotify* .text*._ZN68_$LT$$RF$mio* .text*._ZN68_$LT$warpdeck..app* .text*._ZN6memchr4arch6x86_644avx210packedpair6Finder9find_impl*
.text*._ZN6memchr4arch6x86_644avx26memchr3One* .text*._ZN6memchr4arch6x86_646memchr10memchr_raw9find_avx* .text*._ZN6memchr6memmem8searcher18searcher_kind_avx*
.text*._ZN6notify7inotify18add_watch_by_event* .text*._ZN71_$LT$tokio..sync* .text*._ZN71_$LT$warpdeck..geometry..shape* .text*._ZN72_$LT$warpdeck..app*
.text*._ZN73_$LT$ratatui_core* .text*._ZN74_$LT$crossterm* .text*._ZN74_$LT$inotify* .text*._ZN74_$LT$tokio..time* .text*._ZN75_$LT$crossterm*
.text*._ZN75_$LT$warpdeck..app..git..Git$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal* .text*._ZN77_$LT$fastrand* .text*._ZN77_$LT$tokio..task*
.text*._ZN77_$LT$warpdeck..app..gpus..Gpus$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN77_$LT$warpdeck..app..gpus..Gpus$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN77_$LT$warpdeck..app..grid..Grid$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal* .text*._ZN77_$LT$warpdeck..app..grid..navigation*
.text*._ZN77_$LT$warpdeck..geometry* .text*._ZN78_$LT$tokio..sync..notify..Notified$u* .text*._ZN79_$LT$ropey*
.text*._ZN79_$LT$warpdeck..app..files..Files$u20$as$u20$warpdeck..app..feature..Feature$GT$5event*
.text*._ZN79_$LT$warpdeck..app..files..Files$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN79_$LT$warpdeck..app..files..Files$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN79_$LT$warpdeck..app..files..Files$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled*
.text*._ZN79_$LT$warpdeck..app..learn..Learn$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN79_$LT$warpdeck..app..learn..Learn$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN79_$LT$warpdeck..app..learn..Learn$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled*
.text*._ZN79_$LT$warpdeck..app..share..Share$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN79_$LT$warpdeck..app..share..Share$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN79_$LT$warpdeck..app..shell..Shell$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN79_$LT$warpdeck..app..shell..Shell$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN79_$LT$warpdeck..app..shell..Shell$u20$as$u20$warpdeck..app..feature..Feature$GT$7is_busy*
.text*._ZN79_$LT$warpdeck..app..trace..Trace$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN79_$LT$warpdeck..app..trace..Trace$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN79_$LT$warpdeck..app..trace..Trace$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled* .text*._ZN7inotify7inotify7Inotify11read_events*
.text*._ZN7syntect7parsing17syntax_definition12context_iter* .text*._ZN7syntect7parsing17syntax_definition16ContextReference* .text*._ZN7syntect7parsing5regex*
.text*._ZN7syntect7parsing5scope10ScopeStack5apply* .text*._ZN7syntect7parsing5scope5Scope12is_prefix_of* .text*._ZN7syntect7parsing6parser*
.text*._ZN80_$LT$warpdeck..geometry..expr* .text*._ZN81_$LT$tokio..task*
.text*._ZN81_$LT$warpdeck..app..assist..Assist$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN81_$LT$warpdeck..app..assist..Assist$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN81_$LT$warpdeck..app..editor..Editor$u20$as$u20$warpdeck..app..feature..Feature$GT$5event*
.text*._ZN81_$LT$warpdeck..app..editor..Editor$u20$as$u20$warpdeck..app..feature..Feature$GT$5input*
.text*._ZN81_$LT$warpdeck..app..editor..Editor$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN81_$LT$warpdeck..app..editor..Editor$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN81_$LT$warpdeck..app..editor..Editor$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled*
.text*._ZN81_$LT$warpdeck..app..follow..Follow$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN81_$LT$warpdeck..app..follow..Follow$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN81_$LT$warpdeck..app..launch..Launch$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN81_$LT$warpdeck..app..launch..Launch$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN81_$LT$warpdeck..app..output..Output$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN81_$LT$warpdeck..app..output..Output$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN81_$LT$warpdeck..app..output..Output$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled* .text*._ZN82_$LT$inotify*
.text*._ZN82_$LT$warpdeck..app..debug..Debugger$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN82_$LT$warpdeck..app..debug..Debugger$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled* .text*._ZN82_$LT$warpdeck..text*
.text*._ZN83_$LT$mio..event* .text*._ZN83_$LT$warpdeck..app..cluster..Cluster$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN83_$LT$warpdeck..app..cluster..Cluster$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN83_$LT$warpdeck..app..present..Present$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN83_$LT$warpdeck..app..present..Present$u20$as$u20$warpdeck..app..feature..Feature$GT$6status* .text*._ZN84_$LT$tokio..task*
.text*._ZN84_$LT$warpdeck..app..compare..Comparer$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal* .text*._ZN85_$LT$tokio*
.text*._ZN85_$LT$warpdeck..app..assembly..Assembly$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN85_$LT$warpdeck..app..launches..Launches$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN85_$LT$warpdeck..app..problems..Problems$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN85_$LT$warpdeck..app..problems..Problems$u20$as$u20$warpdeck..app..feature..Feature$GT$6status*
.text*._ZN85_$LT$warpdeck..app..problems..Problems$u20$as$u20$warpdeck..app..feature..Feature$GT$7enabled* .text*._ZN86_$LT$crossterm*
.text*._ZN87_$LT$crossterm* .text*._ZN87_$LT$tokio..loom*
.text*._ZN87_$LT$warpdeck..app..workbench..Workbench$u20$as$u20$warpdeck..app..feature..Feature$GT$6signal*
.text*._ZN87_$LT$warpdeck..app..workbench..Workbench$u20$as$u20$warpdeck..app..feature..Feature$GT$6status* .text*._ZN8smallvec10infallible*
.text*._ZN8smallvec17SmallVec$LT$A$GT$11try_reserve* .text*._ZN8tempfile4file* .text*._ZN8tempfile4util7tmpname* .text*._ZN8tempfile7Builder3new*
.text*._ZN8warpdeck2ui12array_layout7working7Working7numbers* .text*._ZN8warpdeck2ui4echo* .text*._ZN8warpdeck2ui4grid4View* .text*._ZN8warpdeck2ui4grid4card*
.text*._ZN8warpdeck2ui4grid4data* .text*._ZN8warpdeck2ui4grid4draw* .text*._ZN8warpdeck2ui4grid5facts* .text*._ZN8warpdeck2ui4grid6header*
.text*._ZN8warpdeck2ui4grid8pictures42_$LT$impl$u20$warpdeck..ui..grid..View$GT$10draw_block*
.text*._ZN8warpdeck2ui4grid8pictures42_$LT$impl$u20$warpdeck..ui..grid..View$GT$11draw_blocks* .text*._ZN8warpdeck2ui4text* .text*._ZN8warpdeck2ui4tour*
.text*._ZN8warpdeck2ui5notes3fit* .text*._ZN8warpdeck2ui5notes4Note4rows* .text*._ZN8warpdeck2ui6canvas5Frame* .text*._ZN8warpdeck2ui6canvas6Canvas4line*
.text*._ZN8warpdeck2ui6canvas6Canvas4span* .text*._ZN8warpdeck2ui6canvas6Canvas5clear* .text*._ZN8warpdeck2ui6canvas6Canvas5glyph*
.text*._ZN8warpdeck2ui6canvas6Canvas5spans* .text*._ZN8warpdeck2ui6canvas6Canvas9paragraph* .text*._ZN8warpdeck2ui6chrome* .text*._ZN8warpdeck2ui6editor4code*
.text*._ZN8warpdeck2ui6editor4draw* .text*._ZN8warpdeck2ui6editor9draw_text* .text*._ZN8warpdeck2ui6footer* .text*._ZN8warpdeck2ui6header*
.text*._ZN8warpdeck2ui6output6header* .text*._ZN8warpdeck2ui6render* .text*._ZN8warpdeck2ui7lattice4Tile* .text*._ZN8warpdeck2ui7lattice7Lattice12draw_heading*
.text*._ZN8warpdeck2ui7lattice7Lattice15draw_more_marks* .text*._ZN8warpdeck2ui7lattice7Lattice3fit* .text*._ZN8warpdeck2ui7lattice7Lattice8viewport*
.text*._ZN8warpdeck2ui8problems6header* .text*._ZN8warpdeck2ui9draw_pane* .text*._ZN8warpdeck3app11preparation11Preparation6signal*
.text*._ZN8warpdeck3app4grid5scene5Scene9row_width* .text*._ZN8warpdeck3app5debug8Debugger* .text*._ZN8warpdeck3app5files5shown*
.text*._ZN8warpdeck3app5files7outside14question_title* .text*._ZN8warpdeck3app5files7outside45_$LT$impl$u20$warpdeck..app..files..Files$GT$5watch*
.text*._ZN8warpdeck3app5files8drafting* .text*._ZN8warpdeck3app5shell3gdb* .text*._ZN8warpdeck3app5state5State12working_keys*
.text*._ZN8warpdeck3app5state5State6update* .text*._ZN8warpdeck3app5state7resolve* .text*._ZN8warpdeck3app5state9Announced*
.text*._ZN8warpdeck3app5sweep7Sweeper7advance* .text*._ZN8warpdeck3app5trace5Trace*
.text*._ZN8warpdeck3app5trace7running45_$LT$impl$u20$warpdeck..app..trace..Trace$GT$7advance* .text*._ZN8warpdeck3app6dialog7pending14PendingDialogs3has*
.text*._ZN8warpdeck3app6editor10completion11Completions7refresh* .text*._ZN8warpdeck3app6editor12cursor_count*
.text*._ZN8warpdeck3app6editor3vim7VimKeys7matches* .text*._ZN8warpdeck3app6editor5popup47_$LT$impl$u* .text*._ZN8warpdeck3app6editor6Editor13reveal_cursor*
.text*._ZN8warpdeck3app6editor6Editor8catch_up* .text*._ZN8warpdeck3app6editor7regions47_$LT$impl$u20$warpdeck..app..editor..Editor$GT$7regions*
.text*._ZN8warpdeck3app6launch9capturing9Capturing7advance* .text*._ZN8warpdeck3app6layout5slots* .text*._ZN8warpdeck3app6layout6Layout7dock_of*
.text*._ZN8warpdeck3app6output3run47_$LT$impl$u20$warpdeck..app..output..Output$GT$7advance* .text*._ZN8warpdeck3app6output6Output13how_to_answer*
.text*._ZN8warpdeck3app7buffers6Buffer4name* .text*._ZN8warpdeck3app7buffers6splits6Splits5areas* .text*._ZN8warpdeck3app7buffers6splits6Splits5edges*
.text*._ZN8warpdeck3app7buffers7staging48_$LT$impl$u20$warpdeck..app..buffers..Buffer$GT$17has_unsaved_edits* .text*._ZN8warpdeck3app7compare8Comparer7advance*
.text*._ZN8warpdeck3app7context7Context5after* .text*._ZN8warpdeck3app7present7Present3lit* .text*._ZN8warpdeck3app7profile8Profiler7advance*
.text*._ZN8warpdeck3app7running53_$LT$impl$u20$warpdeck..app..workspace..Workspace$GT$13launch_to_run* .text*._ZN8warpdeck3app8Features*
.text*._ZN8warpdeck3app8commands3key* .text*._ZN8warpdeck3app8commands40_$LT$impl$u* .text*._ZN8warpdeck3app8commands6keymap5spell*
.text*._ZN8warpdeck3app8commands6keymap6Keymap11usable_ways* .text*._ZN8warpdeck3app8commands6keymap6Keymap13continuations*
.text*._ZN8warpdeck3app8commands6keymap6Keymap6key_of* .text*._ZN8warpdeck3app8commands8sequence13Trie$LT$T$GT$5after*
.text*._ZN8warpdeck3app8problems6builds51_$LT$impl$u20$warpdeck..app..problems..Problems$GT$15stop_background* .text*._ZN8warpdeck3app8problems8Problems*
.text*._ZN8warpdeck3app8viewport4View* .text*._ZN8warpdeck3app8viewport4rows6RowMap3lay* .text*._ZN8warpdeck3app8viewport4rows6RowMap6beside*
.text*._ZN8warpdeck3app8viewport4rows6RowMap9some_rows* .text*._ZN8warpdeck3app8viewport8Viewport13lay_typed_row* .text*._ZN8warpdeck3app8viewport8Viewport3fit*
.text*._ZN8warpdeck3app8viewport8Viewport4rows* .text*._ZN8warpdeck3app8viewport8Viewport6reveal* .text*._ZN8warpdeck4host9scheduler13enclosing_job*
.text*._ZN8warpdeck4text10completion52_$LT$impl$u20$warpdeck..text..document..Document$GT$17completion_prefix* .text*._ZN8warpdeck4text10selections*
.text*._ZN8warpdeck4text3vim6prompt42_$LT$impl$u* .text*._ZN8warpdeck4text3vim6search42_$LT$impl$u* .text*._ZN8warpdeck4text4wrap4Wrap*
.text*._ZN8warpdeck4text5lines* .text*._ZN8warpdeck4text5pairs50_$LT$impl$u*
.text*._ZN8warpdeck4text6typing50_$LT$impl$u20$warpdeck..text..editing..Editing$GT$10type_blank*
.text*._ZN8warpdeck4text6typing50_$LT$impl$u20$warpdeck..text..editing..Editing$GT$14type_character*
.text*._ZN8warpdeck4text6typing52_$LT$impl$u20$warpdeck..text..document..Document$GT$12margin_start* .text*._ZN8warpdeck4text7columns6Glyphs9seek_byte*
.text*._ZN8warpdeck4text7columns6Glyphs9seek_cell* .text*._ZN8warpdeck4text7cursors*
.text*._ZN8warpdeck4text7storage6drafts1_96_$LT$impl$u20$serde_core..ser..Serialize$u20$for$u20$warpdeck..text..storage..drafts..Writer$GT$*
.text*._ZN8warpdeck4text7storage6drafts6Drafts5write* .text*._ZN8warpdeck4text7storage6drafts6Drafts6header*
.text*._ZN8warpdeck4text7storage7private11SpareFolder6remove* .text*._ZN8warpdeck4text8document8Document11annotations*
.text*._ZN8warpdeck4text8document8Document11change_from* .text*._ZN8warpdeck4text8document8Document4line* .text*._ZN8warpdeck4text8document8Document4make*
.text*._ZN8warpdeck4text8language* .text*._ZN8warpdeck4text8position8Position* .text*._ZN8warpdeck4text9highlight11Highlighter*
.text*._ZN8warpdeck4text9highlight7grammar7Grammar5parse* .text*._ZN8warpdeck4text9highlight8Grammars9highlight* .text*._ZN8warpdeck6launch14is_launch_file*
.text*._ZN8warpdeck7compile5build7sources9is_source* .text*._ZN8warpdeck7runtime4lane6Shared* .text*._ZN8warpdeck7runtime4link4Link4send*
.text*._ZN8warpdeck7runtime6server5serve* .text*._ZN8warpdeck7runtime6server6Server* .text*._ZN8warpdeck7runtime6timers*
.text*._ZN8warpdeck7runtime6viewer6Viewer4draw* .text*._ZN8warpdeck7runtime6viewer6Viewer6events* .text*._ZN8warpdeck7runtime7workers4gpus4poll*
.text*._ZN8warpdeck7runtime7workers7Workers7perform* .text*._ZN8warpdeck7runtime8arrivals5Inlet* .text*._ZN8warpdeck7session6screen*
.text*._ZN8warpdeck7session8protocol6decode* .text*._ZN8warpdeck8geometry4expr4eval7Context7uniform* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator3fit*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator4term* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator6binary*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator7convert* .text*._ZN8warpdeck8geometry4expr4show6Writer* .text*._ZN8warpdeck8geometry4expr5value8BinaryOp*
.text*._ZN8warpdeck8geometry4expr6affine6Affine6bounds* .text*._ZN8warpdeck8geometry5shape4Dim35label* .text*._ZN8warpdeck8geometry6launch*
.text*._ZN8warpdeck8geometry6layout11ArrayLayout2of* .text*._ZN8warpdeck8geometry6layout5terms3Sum3add* .text*._ZN8warpdeck8geometry9occupancy*
.text*._ZN8warpdeck8geometry9ownership5patch* .text*._ZN8warpdeck8geometry9ownership9Ownership7element*
.text*._ZN8warpdeck8geometry9ownership9Ownership7threads* .text*._ZN8warpdeck8geometry9ownership9Ownership9of_thread* .text*._ZN90_$LT$warpdeck..text*
.text*._ZN92_$LT$$RF$mio* .text*._ZN92_$LT$syntect..easy* .text*._ZN92_$LT$tokio* .text*._ZN94_$LT$ropey*
.text*._ZN94_$LT$tokio..sync..mpsc..unbounded..Semaphore$u20$as$u20$tokio..sync..mpsc..chan..Semaphore$GT$10add_permit*
.text*._ZN95_$LT$warpdeck..runtime..workers..files* .text*._ZN96_$LT$nix* .text*._ZN96_$LT$tokio* .text*._ZN97_$LT$ratatui_core*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$11search_half*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots* .text*._ZN97_$LT$ropey*
.text*._ZN99_$LT$tokio..time..instant..Instant$u20$as$u20$core..ops..arith..Add$LT$core* .text*17h034a29* .text*17h034ba9* .text*17h039d97* .text*17h03b4c2*
.text*17h041769* .text*17h04a5a5* .text*17h04ea48* .text*17h06350f* .text*17h07603f* .text*17h079cbc* .text*17h07bc43* .text*17h0807e7* .text*17h082b18*
.text*17h08ed1b* .text*17h0917ca* .text*17h091f01* .text*17h0a058f* .text*17h0a5f35* .text*17h0a7643* .text*17h0aaeeb* .text*17h0b62d0* .text*17h0b6799*
.text*17h0c8f7d* .text*17h0d3f95* .text*17h0e7717* .text*17h10277c* .text*17h1088b6* .text*17h10d830* .text*17h10d987* .text*17h112267* .text*17h113274*
.text*17h11cd9e* .text*17h15d1ea* .text*17h15d8ae* .text*17h16210e* .text*17h17bd91* .text*17h1885f3* .text*17h18d26c* .text*17h190b01* .text*17h192742*
.text*17h198056* .text*17h19c45a* .text*17h1a7942* .text*17h1ab85c* .text*17h1ac335* .text*17h1b1116* .text*17h1f398f* .text*17h1f5e16* .text*17h206467*
.text*17h21f071* .text*17h2317c5* .text*17h23bba5* .text*17h24458c* .text*17h2449f0* .text*17h247287* .text*17h24e466* .text*17h26360f* .text*17h26de73*
.text*17h279637* .text*17h27a6e7* .text*17h27ff47* .text*17h28364c* .text*17h28e725* .text*17h2abedb* .text*17h2ac8f7* .text*17h2af47f* .text*17h2d4a19*
.text*17h2d4ac6* .text*17h2e1bfa* .text*17h332d37* .text*17h341c6d* .text*17h3438e5* .text*17h347193* .text*17h361c86* .text*17h364ffd* .text*17h36c8a9*
.text*17h390ffe* .text*17h3938f6* .text*17h39d7ce* .text*17h3ba3a4* .text*17h3c8f9e* .text*17h3cfc2a* .text*17h3d9e86* .text*17h3ebd2e* .text*17h40568c*
.text*17h415b94* .text*17h4292c0* .text*17h42b39e* .text*17h455947* .text*17h46f4be* .text*17h472094* .text*17h474e10* .text*17h47bae1* .text*17h48a304*
.text*17h4b3d87* .text*17h4c3349* .text*17h4c9914* .text*17h4cba49* .text*17h4d0402* .text*17h4d7197* .text*17h4e3df3* .text*17h4efb8a* .text*17h4f406b*
.text*17h50307b* .text*17h5051cd* .text*17h507891* .text*17h51a77e* .text*17h528c67* .text*17h536cd2* .text*17h53f2ef* .text*17h551cd5* .text*17h5559e4*
.text*17h565332* .text*17h58d60d* .text*17h58f9f5* .text*17h5a55fd* .text*17h5a96e3* .text*17h5d049f* .text*17h5eeb18* .text*17h63db9d* .text*17h65273d*
.text*17h6567ad* .text*17h65a74e* .text*17h686969* .text*17h6872c2* .text*17h694c05* .text*17h6a8239* .text*17h6dd241* .text*17h6e32fa* .text*17h6f3877*
.text*17h6f4268* .text*17h6f6968* .text*17h700eeb* .text*17h701a93* .text*17h70e8b0* .text*17h7122c9* .text*17h71aa9a* .text*17h743fa0* .text*17h753fe1*
.text*17h75f582* .text*17h777d81* .text*17h787998* .text*17h79d2b8* .text*17h79ecec* .text*17h7a2910* .text*17h7a6704* .text*17h7be769* .text*17h7c6bf9*
.text*17h7cd883* .text*17h7d5cc2* .text*17h7fa164* .text*17h812d71* .text*17h81aefe* .text*17h8307ff* .text*17h844a1c* .text*17h84b3a8* .text*17h856f32*
.text*17h85b43a* .text*17h867c1a* .text*17h870b0d* .text*17h873f96* .text*17h889402* .text*17h8a55ab* .text*17h8ae357* .text*17h8ba921* .text*17h8bac2a*
.text*17h8daf2c* .text*17h8dd785* .text*17h8f7808* .text*17h90b90a* .text*17h911ddc* .text*17h9329b1* .text*17h9398d4* .text*17h94a890* .text*17h969cad*
.text*17h96a672* .text*17h97ddc9* .text*17h997d94* .text*17h9aa4cc* .text*17h9ae2e6* .text*17h9bfe73* .text*17h9cb4f2* .text*17h9cbe69* .text*17h9d1d9e*
.text*17h9d9cba* .text*17h9db096* .text*17h9e1b7a* .text*17h9e48a1* .text*17h9f5d5e* .text*17h9f8d98* .text*17ha1b592* .text*17ha233f6* .text*17ha284e0*
.text*17ha29163* .text*17ha3348d* .text*17ha43d1b* .text*17ha62917* .text*17ha714be* .text*17ha776e5* .text*17ha7b840* .text*17ha906d1* .text*17ha97fdd*
.text*17haa42a8* .text*17hacc3a9* .text*17haf5ac0* .text*17hafa49c* .text*17hb05b7b* .text*17hb06b99* .text*17hb11e2b* .text*17hb15f58* .text*17hb1eb0d*
.text*17hb3536e* .text*17hb6dff6* .text*17hb7e19c* .text*17hb80063* .text*17hba9a14* .text*17hbae81c* .text*17hbc2a9d* .text*17hbc7d46* .text*17hbdecbb*
.text*17hbf1cc1* .text*17hbfe1d1* .text*17hbfe900* .text*17hc0de9e* .text*17hc18e4a* .text*17hc2644e* .text*17hc34f1e* .text*17hc4acc6* .text*17hc4d69f*
.text*17hc505ac* .text*17hc70d48* .text*17hc8d672* .text*17hcb0cfc* .text*17hccad48* .text*17hccfa6a* .text*17hcd016d* .text*17hcd9132* .text*17hcdcd96*
.text*17hd03ff3* .text*17hd0c681* .text*17hd0e5a8* .text*17hd2a051* .text*17hd2d5bb* .text*17hd3f3d2* .text*17hd503e7* .text*17hd54f39* .text*17hd5eeca*
.text*17hd681d1* .text*17hd6f321* .text*17hd714a4* .text*17hd7432f* .text*17hd83a67* .text*17hd9c83d* .text*17hdb60ab* .text*17hdb7d74* .text*17hdbadac*
.text*17hdccef1* .text*17hdcfd41* .text*17hdd5e73* .text*17hdd666e* .text*17hddec0f* .text*17he047f3* .text*17he1ba9e* .text*17he1c7ed* .text*17he1fadc*
.text*17he2cdfd* .text*17he44bbd* .text*17he55aa5* .text*17he61db7* .text*17he7ab0d* .text*17he86830* .text*17hedcc9b* .text*17hee6a12* .text*17hef07c2*
.text*17hf06c50* .text*17hf17426* .text*17hf2309a* .text*17hf36189* .text*17hf386a9* .text*17hf39c58* .text*17hf3ab74* .text*17hf49fc4* .text*17hf6802e*
.text*17hf8e9aa* .text*17hf99023* .text*17hfbc1b4* .text*17hfbc3cf* .text*17hfce14c*
    )
    /* The start */
    *(
.text*._ZN100_$LT$mio* .text*._ZN101_$LT$aho_corasick..packed..pattern* .text*._ZN101_$LT$regex_automata* .text*._ZN102_$LT$regex_syntax* .text*._ZN103_$LT$mio*
.text*._ZN103_$LT$warpdeck* .text*._ZN104_$LT$plist* .text*._ZN105_$LT$mio* .text*._ZN105_$LT$regex_automata..dfa*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12create_cache*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$14is_accelerated*
.text*._ZN106_$LT$libloading* .text*._ZN106_$LT$regex_automata..dfa*
.text*._ZN106_$LT$regex_automata..meta..strategy..ReverseSuffix$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12create_cache* .text*._ZN107_$LT$mio*
.text*._ZN108_$LT$mio* .text*._ZN108_$LT$regex_automata..util* .text*._ZN108_$LT$warpdeck..settings* .text*._ZN109_$LT$alloc..collections*
.text*._ZN10libloading4util* .text*._ZN10serde_core2de5impls91_$LT$impl$u* .text*._ZN10serde_json4read9SliceRead17position_of_index*
.text*._ZN10serde_json5error5Error6syntax* .text*._ZN110_$LT$$RF$mut$u* .text*._ZN111_$LT$mio* .text*._ZN112_$LT$alloc..collections* .text*._ZN112_$LT$mio*
.text*._ZN112_$LT$regex_automata..util..prefilter..memchr..Memchr2$u20$as$u20$regex_automata..util..prefilter..PrefilterI$GT$4find*
.text*._ZN115_$LT$core..iter..adapters..take_while* .text*._ZN115_$LT$regex_automata* .text*._ZN116_$LT$alloc* .text*._ZN119_$LT$regex_automata..nfa*
.text*._ZN11core_detect* .text*._ZN11encoding_rs5utf_* .text*._ZN11encoding_rs8Encoding27decode_without_bom_handling* .text*._ZN11fancy_regex10is_special*
.text*._ZN11fancy_regex11push_quoted* .text*._ZN11fancy_regex12RegexBuilder* .text*._ZN11fancy_regex4Expr* .text*._ZN11fancy_regex5Regex11new_options*
.text*._ZN11fancy_regex5parse12make_literal* .text*._ZN11fancy_regex5parse6Parser11parse_flags17h* .text*._ZN11fancy_regex5parse6Parser12parse_branch*
.text*._ZN11fancy_regex5parse6Parser12parse_escape* .text*._ZN11fancy_regex5parse6Parser16parse_with_flags*
.text*._ZN11fancy_regex5parse6Parser19optional_whitespace* .text*._ZN11fancy_regex5parse6Parser21check_for_close_paren*
.text*._ZN11fancy_regex5parse6Parser8parse_re* .text*._ZN11fancy_regex7analyze* .text*._ZN11fancy_regex7compile* .text*._ZN11fancy_regex8optimize*
.text*._ZN11miniz_oxide* .text*._ZN11toml_parser5lexer5Lexer* .text*._ZN11toml_parser6parser8document14parse_document*
.text*._ZN11toml_parser6parser8document3eof* .text*._ZN11toml_parser6source6Source3lex* .text*._ZN125_$LT$memchr*
.text*._ZN12aho_corasick11ahocorasick18AhoCorasickBuilder10match_kind* .text*._ZN12aho_corasick11ahocorasick18AhoCorasickBuilder10start_kind*
.text*._ZN12aho_corasick11ahocorasick18AhoCorasickBuilder3new* .text*._ZN12aho_corasick11ahocorasick18AhoCorasickBuilder9prefilter*
.text*._ZN12aho_corasick3dfa* .text*._ZN12aho_corasick3nfa13noncontiguous* .text*._ZN12aho_corasick4util* .text*._ZN12aho_corasick6packed3api*
.text*._ZN12aho_corasick6packed5teddy7builder6x86_6423SlimAVX2$LT$1_usize$GT$* .text*._ZN12aho_corasick6packed5teddy7builder6x86_6423SlimAVX2$LT$2_usize$GT$*
.text*._ZN12aho_corasick6packed5teddy7generic15SlimMaskBuilder* .text*._ZN12aho_corasick6packed7pattern* .text*._ZN12nvml_wrapper4Nvml4init*
.text*._ZN12regex_syntax11escape_into* .text*._ZN12regex_syntax17is_meta_character* .text*._ZN12regex_syntax3ast* .text*._ZN12regex_syntax3hir*
.text*._ZN12regex_syntax4utf* .text*._ZN12regex_syntax5debug* .text*._ZN12regex_syntax6parser* .text*._ZN12simd_adler323imp4avx*
.text*._ZN12simd_adler323imp7get_imp* .text*._ZN12simd_adler327Adler* .text*._ZN137_$LT$alloc..vec* .text*._ZN13serde_spanned*
.text*._ZN13toml_datetime2de11is_datetime* .text*._ZN13toml_datetime3ser11is_datetime* .text*._ZN148_$LT$$LT$syntect*
.text*._ZN14regex_automata3dfa11determinize* .text*._ZN14regex_automata3dfa5dense* .text*._ZN14regex_automata3dfa7onepass*
.text*._ZN14regex_automata3dfa7special* .text*._ZN14regex_automata3dfa8remapper* .text*._ZN14regex_automata3nfa8thompson10range_trie9RangeTrie*
.text*._ZN14regex_automata3nfa8thompson12literal_trie* .text*._ZN14regex_automata3nfa8thompson3nfa* .text*._ZN14regex_automata3nfa8thompson6pikevm6Config*
.text*._ZN14regex_automata3nfa8thompson6pikevm7Builder* .text*._ZN14regex_automata3nfa8thompson7builder* .text*._ZN14regex_automata3nfa8thompson8compiler*
.text*._ZN14regex_automata3nfa8thompson9backtrack6Config* .text*._ZN14regex_automata3nfa8thompson9backtrack7Builder*
.text*._ZN14regex_automata4meta13reverse_inner* .text*._ZN14regex_automata4meta14reverse_suffix* .text*._ZN14regex_automata4meta5regex5Regex6config*
.text*._ZN14regex_automata4meta5regex6Config* .text*._ZN14regex_automata4meta5regex7Builder19build_many_from_hir28_$u*
.text*._ZN14regex_automata4meta5regex7Builder3new* .text*._ZN14regex_automata4meta5regex7Builder5build* .text*._ZN14regex_automata4meta5regex7Builder6syntax*
.text*._ZN14regex_automata4meta5regex7Builder9configure* .text*._ZN14regex_automata4meta6prefix*
.text*._ZN14regex_automata4meta7limited23dfa_try_search_half_rev* .text*._ZN14regex_automata4meta8strategy12Pre$LT$P$GT$*
.text*._ZN14regex_automata4meta8strategy3new* .text*._ZN14regex_automata4meta8strategy4Core19search_slots_nofail* .text*._ZN14regex_automata4util10sparse_set*
.text*._ZN14regex_automata4util11determinize* .text*._ZN14regex_automata4util8alphabet* .text*._ZN14regex_automata4util8captures14GroupInfoInner*
.text*._ZN14regex_automata4util8captures9GroupInfo* .text*._ZN14regex_automata4util9prefilter* .text*._ZN14regex_automata6hybrid3dfa*
.text*._ZN14regex_automata6hybrid5regex* .text*._ZN14regex_automata6hybrid6search8find_rev* .text*._ZN15linked_hash_map30LinkedHashMap$LT$K$C$V$C$S$GT$*
.text*._ZN16nvml_wrapper_sys8bindings7NvmlLib3new* .text*._ZN16ratatui_textarea10screen_map13display_width*
.text*._ZN16ratatui_textarea10screen_map54_$LT$impl$u20$ratatui_textarea..textarea..TextArea$GT$15screen_map_load*
.text*._ZN16ratatui_textarea8textarea8TextArea3new* .text*._ZN184_$LT$$LT$$RF$mut$u* .text*._ZN194_$LT$syntect* .text*._ZN20signal_hook_registry*
.text*._ZN214_$LT$syntect* .text*._ZN221_$LT$syntect* .text*._ZN223_$LT$syntect* .text*._ZN289_$LT$toml* .text*._ZN3mio* .text*._ZN3nix6unistd11gethostname*
.text*._ZN3std2os4unix3net8listener* .text*._ZN3std3sys12thread_local6native4lazy20Storage$LT$T$C$D$GT$* .text*._ZN3std4sync4mpmc4list13Slot$LT$T$GT$*
.text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$10start_recv* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$10start_send*
.text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4read* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4send*
.text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$8try_recv* .text*._ZN3std4sync4mpmc7channel* .text*._ZN3std6thread9lifecycle15spawn_unchecked*
.text*._ZN4core3ptr101drop_in_place$LT$std..thread* .text*._ZN4core3ptr102drop_in_place$LT$alloc..vec..Vec$LT$alloc..sync*
.text*._ZN4core3ptr104drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$warpdeck..text*
.text*._ZN4core3ptr105drop_in_place$LT$std..sync..poison..mutex..MutexGuard$LT$syntect* .text*._ZN4core3ptr106drop_in_place$LT$$u5b$alloc*
.text*._ZN4core3ptr107drop_in_place$LT$$u5b$$LP$alloc* .text*._ZN4core3ptr107drop_in_place$LT$core..cell*
.text*._ZN4core3ptr108drop_in_place$LT$alloc..vec..Vec$LT$alloc..vec..Vec$LT$aho_corasick* .text*._ZN4core3ptr109drop_in_place$LT$$u*
.text*._ZN4core3ptr109drop_in_place$LT$regex_automata* .text*._ZN4core3ptr111drop_in_place$LT$alloc..collections..btree..map..IntoIter$LT$alloc*
.text*._ZN4core3ptr111drop_in_place$LT$alloc..vec..Vec$LT$alloc..vec..Vec$LT$syntect* .text*._ZN4core3ptr111drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr112drop_in_place$LT$core..option..Option$LT$$LP$syntect* .text*._ZN4core3ptr113drop_in_place$LT$alloc..vec..Vec$LT$$LP$usize$C$alloc*
.text*._ZN4core3ptr113drop_in_place$LT$core..cell* .text*._ZN4core3ptr114drop_in_place$LT$plist*
.text*._ZN4core3ptr115drop_in_place$LT$core..result..Result$LT$warpdeck..text..storage..recent* .text*._ZN4core3ptr122drop_in_place$LT$alloc..vec..Vec$LT$alloc*
.text*._ZN4core3ptr124drop_in_place$LT$alloc..vec..Vec$LT$alloc..vec..Vec$LT$$LP$usize$C$aho_corasick*
.text*._ZN4core3ptr129drop_in_place$LT$$LT$regex_automata* .text*._ZN4core3ptr144drop_in_place$LT$alloc..vec..into_iter*
.text*._ZN4core3ptr145drop_in_place$LT$std..io* .text*._ZN4core3ptr158drop_in_place$LT$alloc..vec..Vec$LT$std*
.text*._ZN4core3ptr159drop_in_place$LT$core..iter..adapters..flatten..Flatten$LT$core..iter..adapters..flatten..Flatten$LT$core..result*
.text*._ZN4core3ptr159drop_in_place$LT$std..sync* .text*._ZN4core3ptr163drop_in_place$LT$alloc*
.text*._ZN4core3ptr179drop_in_place$LT$core..result..Result$LT$core..result* .text*._ZN4core3ptr183drop_in_place$LT$alloc*
.text*._ZN4core3ptr184drop_in_place$LT$alloc..boxed* .text*._ZN4core3ptr196drop_in_place$LT$hashbrown*
.text*._ZN4core3ptr217drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr25swap_nonoverlapping_bytes*
.text*._ZN4core3ptr276drop_in_place$LT$$LP$warpdeck* .text*._ZN4core3ptr303drop_in_place$LT$$u* .text*._ZN4core3ptr316drop_in_place$LT$alloc*
.text*._ZN4core3ptr346drop_in_place$LT$core* .text*._ZN4core3ptr36drop_in_place$LT$bit_set* .text*._ZN4core3ptr38drop_in_place$LT$fancy_regex*
.text*._ZN4core3ptr41drop_in_place$LT$plist* .text*._ZN4core3ptr42drop_in_place$LT$warpdeck* .text*._ZN4core3ptr42drop_in_place$LT$yaml_rust*
.text*._ZN4core3ptr43drop_in_place$LT$regex_syntax..hir* .text*._ZN4core3ptr45drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr46drop_in_place$LT$alloc*
.text*._ZN4core3ptr47drop_in_place$LT$regex_syntax..hir* .text*._ZN4core3ptr48drop_in_place$LT$$u5b$fancy_regex*
.text*._ZN4core3ptr48drop_in_place$LT$alloc..vec..Vec$LT$bool$GT$$GT$* .text*._ZN4core3ptr49drop_in_place$LT$regex_syntax*
.text*._ZN4core3ptr50drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr50drop_in_place$LT$yaml_rust..scanner..TokenType$GT$*
.text*._ZN4core3ptr51drop_in_place$LT$syntect* .text*._ZN4core3ptr52drop_in_place$LT$$u5b$yaml_rust* .text*._ZN4core3ptr52drop_in_place$LT$regex_syntax..hir*
.text*._ZN4core3ptr53drop_in_place$LT$$u* .text*._ZN4core3ptr53drop_in_place$LT$regex_automata* .text*._ZN4core3ptr53drop_in_place$LT$tokio..runtime..builder*
.text*._ZN4core3ptr54drop_in_place$LT$regex_automata* .text*._ZN4core3ptr54drop_in_place$LT$warpdeck..text..vim..state..Input$GT$*
.text*._ZN4core3ptr55drop_in_place$LT$aho_corasick..packed* .text*._ZN4core3ptr55drop_in_place$LT$toml..ser*
.text*._ZN4core3ptr55drop_in_place$LT$warpdeck..geometry* .text*._ZN4core3ptr55drop_in_place$LT$warpdeck..text..vim..state*
.text*._ZN4core3ptr56drop_in_place$LT$$u* .text*._ZN4core3ptr56drop_in_place$LT$regex_automata* .text*._ZN4core3ptr56drop_in_place$LT$syntect..highlighting*
.text*._ZN4core3ptr56drop_in_place$LT$toml* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..editor..vim*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..grid* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..geometry*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..settings..trust* .text*._ZN4core3ptr57drop_in_place$LT$$u* .text*._ZN4core3ptr57drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr57drop_in_place$LT$syntect* .text*._ZN4core3ptr58drop_in_place$LT$$u* .text*._ZN4core3ptr58drop_in_place$LT$warpdeck..text..vim..state*
.text*._ZN4core3ptr59drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr59drop_in_place$LT$warpdeck..settings..sections*
.text*._ZN4core3ptr60drop_in_place$LT$$u5b$std..sync* .text*._ZN4core3ptr60drop_in_place$LT$aho_corasick*
.text*._ZN4core3ptr60drop_in_place$LT$regex_automata..meta..regex* .text*._ZN4core3ptr60drop_in_place$LT$regex_syntax*
.text*._ZN4core3ptr60drop_in_place$LT$warpdeck..cxx* .text*._ZN4core3ptr60drop_in_place$LT$warpdeck..settings*
.text*._ZN4core3ptr61drop_in_place$LT$$u5b$regex_syntax* .text*._ZN4core3ptr61drop_in_place$LT$alloc..vec..Vec$LT$fancy_regex*
.text*._ZN4core3ptr61drop_in_place$LT$warpdeck..geometry* .text*._ZN4core3ptr62drop_in_place$LT$$u5b$regex_syntax*
.text*._ZN4core3ptr62drop_in_place$LT$regex_automata* .text*._ZN4core3ptr63drop_in_place$LT$aho_corasick..packed*
.text*._ZN4core3ptr63drop_in_place$LT$alloc..boxed* .text*._ZN4core3ptr63drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr63drop_in_place$LT$syntect*
.text*._ZN4core3ptr63drop_in_place$LT$warpdeck..compile..settings* .text*._ZN4core3ptr63drop_in_place$LT$warpdeck..geometry..source..reader..Reader$GT$*
.text*._ZN4core3ptr64drop_in_place$LT$regex_automata* .text*._ZN4core3ptr64drop_in_place$LT$warpdeck..geometry..source..reader..Pointer$GT$*
.text*._ZN4core3ptr65drop_in_place$LT$alloc..vec..Vec$LT$yaml_rust* .text*._ZN4core3ptr65drop_in_place$LT$regex_automata..util*
.text*._ZN4core3ptr65drop_in_place$LT$tokio..sync..watch* .text*._ZN4core3ptr66drop_in_place$LT$$u5b$regex_syntax*
.text*._ZN4core3ptr66drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax* .text*._ZN4core3ptr66drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr67drop_in_place$LT$$u5b$regex_syntax* .text*._ZN4core3ptr67drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr68drop_in_place$LT$alloc..boxed* .text*._ZN4core3ptr68drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr69drop_in_place$LT$alloc..vec..Vec$LT$alloc* .text*._ZN4core3ptr70drop_in_place$LT$alloc..vec..Vec$LT$fancy_regex*
.text*._ZN4core3ptr70drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax* .text*._ZN4core3ptr70drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr71drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax*
.text*._ZN4core3ptr71drop_in_place$LT$regex_automata..nfa..thompson..literal_trie..State$GT$* .text*._ZN4core3ptr72drop_in_place$LT$$u5b$warpdeck*
.text*._ZN4core3ptr72drop_in_place$LT$regex_automata..meta* .text*._ZN4core3ptr73drop_in_place$LT$$u5b$warpdeck..text*
.text*._ZN4core3ptr73drop_in_place$LT$regex_automata* .text*._ZN4core3ptr73drop_in_place$LT$std*
.text*._ZN4core3ptr74drop_in_place$LT$$u5b$warpdeck..geometry..source* .text*._ZN4core3ptr74drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..geometry*
.text*._ZN4core3ptr74drop_in_place$LT$syntect..parsing..syntax_definition..ContextReference$GT$* .text*._ZN4core3ptr75drop_in_place$LT$$u5b$warpdeck*
.text*._ZN4core3ptr75drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax* .text*._ZN4core3ptr75drop_in_place$LT$warpdeck..host*
.text*._ZN4core3ptr76drop_in_place$LT$$u5b$regex_automata* .text*._ZN4core3ptr76drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..settings*
.text*._ZN4core3ptr76drop_in_place$LT$yaml_rust* .text*._ZN4core3ptr77drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax*
.text*._ZN4core3ptr77drop_in_place$LT$regex_automata* .text*._ZN4core3ptr78drop_in_place$LT$$u*
.text*._ZN4core3ptr78drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..geometry..launch..Access$GT$$GT$* .text*._ZN4core3ptr78drop_in_place$LT$yaml_rust*
.text*._ZN4core3ptr79drop_in_place$LT$aho_corasick* .text*._ZN4core3ptr79drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax*
.text*._ZN4core3ptr79drop_in_place$LT$regex_automata* .text*._ZN4core3ptr80drop_in_place$LT$$u5b$regex_automata*
.text*._ZN4core3ptr80drop_in_place$LT$core..option..Option$LT$notify* .text*._ZN4core3ptr81drop_in_place$LT$alloc..vec..Vec$LT$$LP$yaml_rust*
.text*._ZN4core3ptr81drop_in_place$LT$regex_automata* .text*._ZN4core3ptr82drop_in_place$LT$alloc..vec..drain*
.text*._ZN4core3ptr83drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick* .text*._ZN4core3ptr83drop_in_place$LT$core..option..Option$LT$warpdeck..text*
.text*._ZN4core3ptr84drop_in_place$LT$$u5b$syntect* .text*._ZN4core3ptr84drop_in_place$LT$alloc..vec..Vec$LT$$LP$i*
.text*._ZN4core3ptr84drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..geometry* .text*._ZN4core3ptr85drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr86drop_in_place$LT$regex_automata* .text*._ZN4core3ptr88drop_in_place$LT$alloc..vec..Vec$LT$syntect*
.text*._ZN4core3ptr89drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr90drop_in_place$LT$aho_corasick*
.text*._ZN4core3ptr92drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr92drop_in_place$LT$alloc..vec..into_iter*
.text*._ZN4core3ptr93drop_in_place$LT$$u5b$core* .text*._ZN4core3ptr93drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr94drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr94drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr95drop_in_place$LT$linked_hash_map* .text*._ZN4core3ptr96drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr98drop_in_place$LT$alloc..vec..Vec$LT$alloc..sync* .text*._ZN4core3ptr98drop_in_place$LT$core..cell*
.text*._ZN4core3ptr98drop_in_place$LT$flate* .text*._ZN4core3str21_$LT$impl$u20$str$GT$11starts_with*
.text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$11starts_with* .text*._ZN4toml2de12deserializer12Deserializer13into_table_de*
.text*._ZN4toml2de12deserializer5table* .text*._ZN4toml2de6parser14parse_document* .text*._ZN4toml2de6parser7detable* .text*._ZN4toml2de6parser8document5State*
.text*._ZN4toml3ser* .text*._ZN4toml5table* .text*._ZN4toml5value15MapDeserializer* .text*._ZN52_$LT$Q$u* .text*._ZN56_$LT$$BP$const$u*
.text*._ZN58_$LT$fancy_regex..Expr$u* .text*._ZN58_$LT$flate* .text*._ZN58_$LT$yaml_rust* .text*._ZN59_$LT$char$u*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$12remove_entry* .text*._ZN5alloc11collections5btree3map5entry30OccupiedEntry$LT$K$C$V$C$A$GT$*
.text*._ZN5alloc11collections5btree4node125NodeRef$LT$alloc* .text*._ZN5alloc11collections5btree6remove269_$LT$impl$u*
.text*._ZN5alloc11collections5btree6search* .text*._ZN5alloc11collections5btree8navigate*
.text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$13push_back_mut* .text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$4swap*
.text*._ZN5alloc2rc15Rc$LT$T$C$A$GT$* .text*._ZN5alloc3vec126_$LT$impl$u* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$13shrink_to_fit*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$16into_boxed_slice* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6insert* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$7reserve*
.text*._ZN5alloc3vec9from_elem* .text*._ZN5alloc4sync16Arc$LT$T$C$A$GT$9downgrade* .text*._ZN5alloc5boxed16Box$LT$T$C$A$GT$13new_zeroed_in*
.text*._ZN5plist6stream10xml_reader20ReaderState$LT$R$GT$* .text*._ZN5ropey12rope_builder* .text*._ZN5ropey4crlf* .text*._ZN5ropey4iter5Lines9prev_impl*
.text*._ZN5ropey4tree13node_children12NodeChildren10push_split* .text*._ZN5ropey4tree13node_children12NodeChildren4push*
.text*._ZN5ropey4tree13node_children12NodeChildren6remove* .text*._ZN5ropey4tree13node_children12NodeChildren9split_off*
.text*._ZN5ropey4tree4node4Node13fix_tree_seam* .text*._ZN5ropey4tree4node4Node13zip_fix_right* .text*._ZN5ropey4tree9node_text8NodeText8from_str*
.text*._ZN5tokio* .text*._ZN60_$LT$flate* .text*._ZN61_$LT$regex_syntax..hir..Hir$u* .text*._ZN62_$LT$T$u* .text*._ZN62_$LT$yaml_rust*
.text*._ZN63_$LT$once_cell* .text*._ZN64_$LT$regex_syntax* .text*._ZN65_$LT$notify* .text*._ZN67_$LT$$RF$A$u* .text*._ZN67_$LT$notify*
.text*._ZN68_$LT$alloc..sync..Arc$LT$T$GT$$u* .text*._ZN68_$LT$fancy_regex* .text*._ZN69_$LT$aho_corasick..dfa* .text*._ZN69_$LT$core..pin*
.text*._ZN69_$LT$regex_syntax..ast..ClassSet$u* .text*._ZN69_$LT$smallvec* .text*._ZN69_$LT$warpdeck..geometry* .text*._ZN6blake321compress_subtree_wide*
.text*._ZN6blake325compress_parents_parallel* .text*._ZN6blake331compress_subtree_to_parent_node* .text*._ZN6blake34avx* .text*._ZN6blake36Output*
.text*._ZN6flate* .text*._ZN6memchr4arch3all9rabinkarp* .text*._ZN6memchr4arch6x* .text*._ZN6memchr6memmem13FinderBuilder3new* .text*._ZN6notify*
.text*._ZN70_$LT$alloc..vec* .text*._ZN70_$LT$mio* .text*._ZN70_$LT$serde_json..read..SliceRead$u20$as$u20$serde_json..read..Read$GT$13peek_position*
.text*._ZN70_$LT$tokio* .text*._ZN70_$LT$warpdeck..geometry..shape..Dim*
.text*._ZN71_$LT$mio..net..udp..UdpSocket$u20$as$u20$mio..event..source..Source$GT$8register* .text*._ZN71_$LT$quick_xml* .text*._ZN71_$LT$std*
.text*._ZN71_$LT$tokio* .text*._ZN71_$LT$warpdeck..geometry* .text*._ZN72_$LT$alloc..sync* .text*._ZN72_$LT$mio* .text*._ZN72_$LT$quick_xml*
.text*._ZN73_$LT$quick_xml* .text*._ZN73_$LT$tokio..signal* .text*._ZN73_$LT$warpdeck..geometry* .text*._ZN74_$LT$flate* .text*._ZN74_$LT$mio*
.text*._ZN74_$LT$toml..ser* .text*._ZN74_$LT$warpdeck..app* .text*._ZN75_$LT$mio..sys..unix..pipe..Sender$u20$as$u20$mio..event..source..Source$GT$8register*
.text*._ZN75_$LT$warpdeck..app..git..Git$u20$as$u20$warpdeck..app..feature..Feature$GT$5event* .text*._ZN76_$LT$mio* .text*._ZN76_$LT$warpdeck..geometry..expr*
.text*._ZN77_$LT$alloc..raw_vec* .text*._ZN77_$LT$mio..sys..unix..pipe..Receiver$u20$as$u20$mio..event..source..Source$GT$8register*
.text*._ZN77_$LT$warpdeck..app..gpus..Gpus$u20$as$u20$warpdeck..app..feature..Feature$GT$5event*
.text*._ZN77_$LT$warpdeck..app..grid..Grid$u20$as$u20$warpdeck..app..feature..Feature$GT$5event* .text*._ZN78_$LT$mio* .text*._ZN78_$LT$socket*
.text*._ZN78_$LT$tokio..sync..notify* .text*._ZN78_$LT$warpdeck..app* .text*._ZN78_$LT$warpdeck..runtime* .text*._ZN79_$LT$$RF$R$u* .text*._ZN79_$LT$mio*
.text*._ZN79_$LT$quick_xml* .text*._ZN79_$LT$ratatui_textarea* .text*._ZN79_$LT$regex_automata..util..syntax* .text*._ZN7bincode* .text*._ZN7inotify*
.text*._ZN7socket* .text*._ZN7syntect* .text*._ZN80_$LT$mio* .text*._ZN80_$LT$quick_xml* .text*._ZN80_$LT$warpdeck..app..commands* .text*._ZN80_$LT$yaml_rust*
.text*._ZN81_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u* .text*._ZN81_$LT$flate* .text*._ZN81_$LT$mio* .text*._ZN81_$LT$quick_xml* .text*._ZN81_$LT$std..sync*
.text*._ZN81_$LT$tokio..runtime* .text*._ZN82_$LT$mio* .text*._ZN82_$LT$syntect..parsing..scope* .text*._ZN82_$LT$warpdeck..app..commands*
.text*._ZN82_$LT$warpdeck..geometry..source..reader* .text*._ZN83_$LT$mio* .text*._ZN83_$LT$warpdeck..settings* .text*._ZN84_$LT$core*
.text*._ZN84_$LT$miniz_oxide* .text*._ZN84_$LT$mio* .text*._ZN84_$LT$toml_parser* .text*._ZN85_$LT$mio* .text*._ZN86_$LT$miniz_oxide*
.text*._ZN86_$LT$tokio..runtime..task* .text*._ZN86_$LT$yaml_rust* .text*._ZN87_$LT$regex_syntax* .text*._ZN87_$LT$tokio..sync*
.text*._ZN87_$LT$warpdeck..app..workbench..Workbench$u20$as$u20$warpdeck..app..feature..Feature$GT$5event* .text*._ZN88_$LT$warpdeck..geometry*
.text*._ZN89_$LT$linked_hash_map* .text*._ZN89_$LT$plist* .text*._ZN89_$LT$ratatui_core* .text*._ZN89_$LT$warpdeck..runtime* .text*._ZN8arrayvec*
.text*._ZN8fastrand10global_rng* .text*._ZN8simdutf814implementation3x864avx220validate_utf*
.text*._ZN8simdutf814implementation7helpers48memcpy_unaligned_nonoverlapping_inline_opt_lt_* .text*._ZN8smallvec17SmallVec$LT$A$GT$17try_reserve_exact*
.text*._ZN8smallvec17SmallVec$LT$A$GT$6insert* .text*._ZN8warpdeck2ui4grid5press* .text*._ZN8warpdeck3app11preparation11Preparation5place*
.text*._ZN8warpdeck3app3git3Git* .text*._ZN8warpdeck3app4gpus4Gpus9keep_pace* .text*._ZN8warpdeck3app4grid4Grid7refresh* .text*._ZN8warpdeck3app4grid4step*
.text*._ZN8warpdeck3app4grid5scene5Scene11select_last* .text*._ZN8warpdeck3app4grid5scene5Scene14select_element* .text*._ZN8warpdeck3app4grid5scene5Scene3new*
.text*._ZN8warpdeck3app4grid5scene5Scene6select* .text*._ZN8warpdeck3app4grid6limits* .text*._ZN8warpdeck3app4grid7reading* .text*._ZN8warpdeck3app5files4show*
.text*._ZN8warpdeck3app5files5Files3add* .text*._ZN8warpdeck3app5files7opening10set_access*
.text*._ZN8warpdeck3app5files7opening45_$LT$impl$u20$warpdeck..app..files..Files$GT$4open* .text*._ZN8warpdeck3app5files7opening7show_at*
.text*._ZN8warpdeck3app5files7outside17withdraw_question* .text*._ZN8warpdeck3app5files7outside45_$LT$impl$u20$warpdeck..app..files..Files$GT$6reread*
.text*._ZN8warpdeck3app5shell5Shell3fit* .text*._ZN8warpdeck3app5state5State*
.text*._ZN8warpdeck3app5trace7running45_$LT$impl$u20$warpdeck..app..trace..Trace$GT$15build_if_opened* .text*._ZN8warpdeck3app6editor12highlighting*
.text*._ZN8warpdeck3app6follow4copy7Copying6resume* .text*._ZN8warpdeck3app6follow6Follow8catch_up* .text*._ZN8warpdeck3app6layout6Layout5raise*
.text*._ZN8warpdeck3app7Command* .text*._ZN8warpdeck3app7buffers6Buffer* .text*._ZN8warpdeck3app7buffers7Buffers2at*
.text*._ZN8warpdeck3app7buffers7Buffers4open* .text*._ZN8warpdeck3app7buffers7Buffers8activate* .text*._ZN8warpdeck3app7cluster4hold6Holder7compare*
.text*._ZN8warpdeck3app8commands6keymap6Keymap4with* .text*._ZN8warpdeck3app8commands8keyboard* .text*._ZN8warpdeck3app8commands8sequence13Trie$LT$T$GT$*
.text*._ZN8warpdeck3app8problems4list4List4mark* .text*._ZN8warpdeck3app8problems8watching* .text*._ZN8warpdeck3app9workspace9Workspace3new*
.text*._ZN8warpdeck3cxx10statements* .text*._ZN8warpdeck3cxx11declarators* .text*._ZN8warpdeck3cxx5lexer* .text*._ZN8warpdeck3cxx7excerpt6around*
.text*._ZN8warpdeck3cxx7stretch* .text*._ZN8warpdeck3gpu4nvml127_$LT$impl$u* .text*._ZN8warpdeck3gpu5probe3ask17h* .text*._ZN8warpdeck3gpu6driver6Driver*
.text*._ZN8warpdeck4text7storage4load* .text*._ZN8warpdeck4text7storage4save13remove_litter* .text*._ZN8warpdeck4text7storage6drafts10start_time*
.text*._ZN8warpdeck4text7storage6drafts6Drafts9in_folder* .text*._ZN8warpdeck4text7storage6drafts6Drafts9leftovers*
.text*._ZN8warpdeck4text7storage6format6Format2of* .text*._ZN8warpdeck4text7storage6format6Format6decode* .text*._ZN8warpdeck4text7storage6recent*
.text*._ZN8warpdeck4text7storage7journal22check_interrupted_save* .text*._ZN8warpdeck4text7storage7private* .text*._ZN8warpdeck4text7storage7watcher9subscribe*
.text*._ZN8warpdeck4text8document8Document8annotate* .text*._ZN8warpdeck4text9highlight* .text*._ZN8warpdeck5theme5basic40_$LT$impl$u*
.text*._ZN8warpdeck5theme8textmate* .text*._ZN8warpdeck5theme9catalogue4load* .text*._ZN8warpdeck7runtime4host4Host3new* .text*._ZN8warpdeck7runtime4link*
.text*._ZN8warpdeck7runtime6server* .text*._ZN8warpdeck7runtime6viewer6Viewer3new* .text*._ZN8warpdeck7runtime7workers3git4read17h*
.text*._ZN8warpdeck7runtime7workers4gpus* .text*._ZN8warpdeck7runtime7workers5files4open* .text*._ZN8warpdeck7runtime7workers9workbench*
.text*._ZN8warpdeck7runtime8arrivals* .text*._ZN8warpdeck7session8protocol7receive* .text*._ZN8warpdeck7session8registry12Registration*
.text*._ZN8warpdeck7session8registry9this_host* .text*._ZN8warpdeck7session8terminal* .text*._ZN8warpdeck8geometry10playground10Playground*
.text*._ZN8warpdeck8geometry10playground7product* .text*._ZN8warpdeck8geometry4expr4Expr2ty* .text*._ZN8warpdeck8geometry4expr4Expr4size*
.text*._ZN8warpdeck8geometry4expr4Expr8negation* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator11by_constant*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator5holds* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator5index*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator7varying* .text*._ZN8warpdeck8geometry4expr6affine6Affine11widest_side*
.text*._ZN8warpdeck8geometry4expr6affine6Affine8is_below* .text*._ZN8warpdeck8geometry6source10preprocess10preprocess*
.text*._ZN8warpdeck8geometry6source10preprocess12Preprocessor4file* .text*._ZN8warpdeck8geometry6source10preprocess12Preprocessor5flush*
.text*._ZN8warpdeck8geometry6source10preprocess12Preprocessor6expand* .text*._ZN8warpdeck8geometry6source10preprocess9arguments*
.text*._ZN8warpdeck8geometry6source11expressions* .text*._ZN8warpdeck8geometry6source12declarations* .text*._ZN8warpdeck8geometry6source4flow60_$LT$impl$u*
.text*._ZN8warpdeck8geometry6source5calls60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$10call_known*
.text*._ZN8warpdeck8geometry6source5calls60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$11instantiate*
.text*._ZN8warpdeck8geometry6source5calls60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$12call_unknown*
.text*._ZN8warpdeck8geometry6source5calls60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$8allocate*
.text*._ZN8warpdeck8geometry6source5calls60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$8function*
.text*._ZN8warpdeck8geometry6source5calls60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$9parameter*
.text*._ZN8warpdeck8geometry6source5calls8operator* .text*._ZN8warpdeck8geometry6source5types* .text*._ZN8warpdeck8geometry6source6reader*
.text*._ZN8warpdeck8geometry6source6syntax* .text*._ZN8warpdeck8geometry6source7Outline* .text*._ZN8warpdeck8geometry6source7literal6number*
.text*._ZN8warpdeck8geometry6source7tensors60_$LT$impl$u20$warpdeck..geometry..source..reader..Reader$GT$11tensor_call*
.text*._ZN8warpdeck8geometry6source8launches* .text*._ZN8warpdeck8geometry9ownership4runs* .text*._ZN8warpdeck8geometry9ownership9Ownership2of*
.text*._ZN8warpdeck8settings4file* .text*._ZN8warpdeck8settings4load* .text*._ZN8warpdeck8settings5Layer* .text*._ZN8warpdeck8settings5merge*
.text*._ZN8warpdeck8settings5trust8Withheld2of* .text*._ZN8warpdeck8settings9ownership5check* .text*._ZN8warpdeck9toml_file4read*
.text*._ZN8warpdeck9toml_file5plain* .text*._ZN90_$LT$regex_syntax..hir..translate* .text*._ZN90_$LT$std* .text*._ZN90_$LT$tokio*
.text*._ZN90_$LT$warpdeck..app* .text*._ZN91_$LT$tokio* .text*._ZN91_$LT$warpdeck..runtime* .text*._ZN92_$LT$ratatui_core* .text*._ZN92_$LT$regex_syntax*
.text*._ZN93_$LT$aho_corasick* .text*._ZN93_$LT$syntect* .text*._ZN93_$LT$warpdeck..runtime..workers..gpus*
.text*._ZN93_$LT$warpdeck..runtime..workers..grid..Grid$u20$as$u20$warpdeck..runtime..workers..Worker$GT$7perform17h*
.text*._ZN94_$LT$regex_syntax..hir..ClassUnicodeIter$u* .text*._ZN94_$LT$syntect* .text*._ZN95_$LT$aho_corasick* .text*._ZN95_$LT$plist*
.text*._ZN95_$LT$yaml_rust* .text*._ZN96_$LT$aho_corasick* .text*._ZN96_$LT$regex_syntax* .text*._ZN97_$LT$$RF$mut$u* .text*._ZN97_$LT$aho_corasick*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12create_cache* .text*._ZN97_$LT$regex_syntax*
.text*._ZN97_$LT$warpdeck..runtime..workers..editor* .text*._ZN98_$LT$aho_corasick* .text*._ZN98_$LT$tokio* .text*._ZN99_$LT$$RF$mut$u*
.text*._ZN99_$LT$alloc..collections..btree..map..IntoIter$LT$K$C$V$C$A$GT$$u* .text*._ZN99_$LT$mio* .text*._ZN99_$LT$tokio*
.text*._ZN9hashbrown3raw13RawTableInner* .text*._ZN9hashbrown3raw21RawIterRange$LT$T$GT$9next_impl*
.text*._ZN9hashbrown3raw21RawTable$LT$T$C$A$GT$16with_capacity_in* .text*._ZN9hashbrown3raw21RawTable$LT$T$C$A$GT$5clear* .text*._ZN9once_cell*
.text*._ZN9quick_xml6reader* .text*._ZN9yaml_rust* .text*17h0038e0* .text*17h003ac9* .text*17h008127* .text*17h00c87d* .text*17h01e6fc* .text*17h02dd47*
.text*17h032390* .text*17h039abf* .text*17h03e0a4* .text*17h045cef* .text*17h0462f4* .text*17h047df4* .text*17h04c61e* .text*17h059020* .text*17h063c1a*
.text*17h067795* .text*17h06be67* .text*17h06c071* .text*17h077fc0* .text*17h07f7e2* .text*17h083e7d* .text*17h0aadb3* .text*17h0b95fa* .text*17h0be3fb*
.text*17h0cd99e* .text*17h0d22a1* .text*17h0d4115* .text*17h0d9b15* .text*17h0db061* .text*17h0e5f3c* .text*17h0f000e* .text*17h0f4a51* .text*17h0fa97c*
.text*17h0fb4df* .text*17h102a76* .text*17h1038aa* .text*17h105210* .text*17h108c57* .text*17h10918f* .text*17h10b469* .text*17h10ff65* .text*17h1160ba*
.text*17h12bae4* .text*17h12e9e7* .text*17h13df4f* .text*17h142e20* .text*17h147f0b* .text*17h14adc7* .text*17h14eca9* .text*17h153400* .text*17h1631bc*
.text*17h167675* .text*17h170321* .text*17h17f8eb* .text*17h18a661* .text*17h18a7a6* .text*17h19b51f* .text*17h19ed28* .text*17h1a0ec6* .text*17h1a3d67*
.text*17h1ac9e9* .text*17h1afe26* .text*17h1b5d5b* .text*17h1bf492* .text*17h1c7d91* .text*17h1ce71c* .text*17h1d2e41* .text*17h1d64bd* .text*17h1db7b6*
.text*17h1e334f* .text*17h1e6bd9* .text*17h1e90d2* .text*17h1ec3f1* .text*17h1f31f4* .text*17h1f8887* .text*17h1fd1ed* .text*17h2053eb* .text*17h2187d6*
.text*17h21a821* .text*17h21f118* .text*17h2252f7* .text*17h229391* .text*17h22af31* .text*17h238842* .text*17h23e970* .text*17h241565* .text*17h24ccd2*
.text*17h25a550* .text*17h25f0be* .text*17h272870* .text*17h273643* .text*17h279854* .text*17h286efa* .text*17h28ebbd* .text*17h28ef55* .text*17h2948f7*
.text*17h294c70* .text*17h296f4b* .text*17h298397* .text*17h29f319* .text*17h2aa673* .text*17h2ae0f0* .text*17h2b1352* .text*17h2b186b* .text*17h2b2ad5*
.text*17h2b8aff* .text*17h2bb7f9* .text*17h2bb80c* .text*17h2c48f0* .text*17h2c74aa* .text*17h2c9272* .text*17h2d6683* .text*17h2dd43c* .text*17h2dda94*
.text*17h2e8b29* .text*17h2ed36b* .text*17h2fe0e5* .text*17h2fe3f5* .text*17h2fe852* .text*17h2feb03* .text*17h300e7c* .text*17h30161e* .text*17h30b8b0*
.text*17h30e29a* .text*17h30ea40* .text*17h320504* .text*17h320993* .text*17h32726e* .text*17h328859* .text*17h32d0cb* .text*17h32ec5f* .text*17h335427*
.text*17h341a16* .text*17h342837* .text*17h34baf3* .text*17h34cbe6* .text*17h34ce52* .text*17h359bd1* .text*17h37fcf6* .text*17h3870f1* .text*17h38a754*
.text*17h38fcf9* .text*17h3a1027* .text*17h3a75f3* .text*17h3ba172* .text*17h3bb170* .text*17h3bed41* .text*17h3c85cc* .text*17h3cce76* .text*17h3cf996*
.text*17h3db2ca* .text*17h3e5aa4* .text*17h3f0810* .text*17h3f0f0a* .text*17h3f3d86* .text*17h3facd7* .text*17h4161de* .text*17h4183ff* .text*17h41aaea*
.text*17h41c601* .text*17h41ec88* .text*17h423711* .text*17h428240* .text*17h43dc3a* .text*17h447129* .text*17h451871* .text*17h46a9da* .text*17h4711a2*
.text*17h473dff* .text*17h481c42* .text*17h485769* .text*17h486d59* .text*17h48f09a* .text*17h48f432* .text*17h4a018b* .text*17h4a097c* .text*17h4a504c*
.text*17h4a5a7d* .text*17h4ab3cb* .text*17h4adf4b* .text*17h4b31e9* .text*17h4b764d* .text*17h4c0db3* .text*17h4c2dae* .text*17h4c6a28* .text*17h4d4a38*
.text*17h4da10d* .text*17h4e2f88* .text*17h4e47fc* .text*17h4f2bf6* .text*17h4fb071* .text*17h5026c8* .text*17h502a0e* .text*17h5036e7* .text*17h5040c7*
.text*17h50553b* .text*17h507187* .text*17h5156c9* .text*17h516a92* .text*17h519a35* .text*17h51daaa* .text*17h51ea7b* .text*17h5211f3* .text*17h52213a*
.text*17h5334bb* .text*17h54a5e2* .text*17h55367d* .text*17h5792bd* .text*17h57eadc* .text*17h5813ce* .text*17h5842b1* .text*17h58bdc6* .text*17h598769*
.text*17h5a2170* .text*17h5a32df* .text*17h5ba9ea* .text*17h5bad41* .text*17h5c20a6* .text*17h5c327c* .text*17h5c3a9d* .text*17h5d4206* .text*17h5dc706*
.text*17h5e0a42* .text*17h5e13d8* .text*17h5e2baa* .text*17h5e2f0c* .text*17h5e4f07* .text*17h5e8849* .text*17h5ea5c2* .text*17h5f046d* .text*17h5f0885*
.text*17h5f4f26* .text*17h5f7cfe* .text*17h5fc130* .text*17h5fca34* .text*17h5fec4c* .text*17h5ff969* .text*17h607aa9* .text*17h60dde2* .text*17h617510*
.text*17h62693c* .text*17h62b8d3* .text*17h6303b0* .text*17h630f6e* .text*17h6381e9* .text*17h639565* .text*17h63ae5b* .text*17h64ec73* .text*17h664229*
.text*17h670480* .text*17h67c2ee* .text*17h67cfa0* .text*17h683dc1* .text*17h698fcc* .text*17h6bacfb* .text*17h6bb6a6* .text*17h6be851* .text*17h6c0e61*
.text*17h6cd31d* .text*17h6d0c88* .text*17h6d17fe* .text*17h6d906e* .text*17h6dbf6b* .text*17h6e4a23* .text*17h6fab37* .text*17h6fd929* .text*17h704d96*
.text*17h70767d* .text*17h7092ac* .text*17h7210d0* .text*17h7225cd* .text*17h7292c1* .text*17h729a55* .text*17h72c73a* .text*17h73a862* .text*17h7551e5*
.text*17h775ba3* .text*17h789d68* .text*17h78b3d5* .text*17h790de1* .text*17h795c40* .text*17h79e75d* .text*17h7af4c2* .text*17h7b1b28* .text*17h7b93f0*
.text*17h7c008e* .text*17h7c064f* .text*17h7ca7d4* .text*17h7cde8b* .text*17h7d2bd4* .text*17h7d7276* .text*17h7d9098* .text*17h7dcd6a* .text*17h7de532*
.text*17h7e590d* .text*17h7ea366* .text*17h7ef006* .text*17h80e9dd* .text*17h823449* .text*17h824b2f* .text*17h82d87f* .text*17h830fc8* .text*17h832d88*
.text*17h83e244* .text*17h83e54a* .text*17h841061* .text*17h8419d2* .text*17h85d4f9* .text*17h85de21* .text*17h86299e* .text*17h8662e6* .text*17h86aa94*
.text*17h86c204* .text*17h87328e* .text*17h8781aa* .text*17h886721* .text*17h888ab1* .text*17h88f5ff* .text*17h899ad4* .text*17h8a12e5* .text*17h8a565b*
.text*17h8a7bf8* .text*17h8a95c5* .text*17h8b07c7* .text*17h8b472d* .text*17h8b6595* .text*17h8ba714* .text*17h8bb8f1* .text*17h8bd116* .text*17h8c6f7c*
.text*17h8cd5a9* .text*17h8d4818* .text*17h8de30f* .text*17h8df840* .text*17h8ee6f9* .text*17h8f0a49* .text*17h8fec64* .text*17h915820* .text*17h91c45e*
.text*17h91e563* .text*17h92043e* .text*17h9285f0* .text*17h92eb6f* .text*17h92f7ab* .text*17h930ffa* .text*17h932291* .text*17h936bb7* .text*17h93bdec*
.text*17h940e4a* .text*17h945c14* .text*17h94e7ea* .text*17h950624* .text*17h955e9b* .text*17h959bc3* .text*17h95a001* .text*17h965aa0* .text*17h96bf95*
.text*17h978102* .text*17h987a78* .text*17h989d27* .text*17h98fd96* .text*17h997384* .text*17h99a5d4* .text*17h9a6ea8* .text*17h9af527* .text*17h9b0792*
.text*17h9b7c0c* .text*17h9c0bcd* .text*17h9d004b* .text*17h9eebc1* .text*17h9f30c7* .text*17ha0f5c4* .text*17ha15493* .text*17ha196cf* .text*17ha1a4f9*
.text*17ha27598* .text*17ha28af2* .text*17ha2cbde* .text*17ha348e4* .text*17ha38bfc* .text*17ha39892* .text*17ha4ec99* .text*17ha4fa47* .text*17ha56e5f*
.text*17ha580ce* .text*17ha62369* .text*17ha7f898* .text*17ha824ac* .text*17ha848a5* .text*17ha8739a* .text*17ha8851a* .text*17ha8bd78* .text*17ha8d625*
.text*17ha8f90d* .text*17ha999e6* .text*17haa2c59* .text*17haaa69f* .text*17haaaee4* .text*17habeaba* .text*17habffe0* .text*17hadc88e* .text*17hae376e*
.text*17hb05502* .text*17hb0647d* .text*17hb07d36* .text*17hb1a582* .text*17hb261e2* .text*17hb2e786* .text*17hb3da64* .text*17hb51d1f* .text*17hb51fb7*
.text*17hb582d9* .text*17hb5ab10* .text*17hb5d565* .text*17hb5eaf7* .text*17hb6709d* .text*17hb6c2ee* .text*17hb6e509* .text*17hb73d16* .text*17hb79d9a*
.text*17hb7c6d8* .text*17hb8341a* .text*17hb893f7* .text*17hb9df27* .text*17hba498d* .text*17hbaded9* .text*17hbb657a* .text*17hbbd526* .text*17hbcfd5a*
.text*17hbd2f98* .text*17hbd5025* .text*17hbdc2f1* .text*17hbe0b38* .text*17hbe8806* .text*17hbe8d9b* .text*17hbf47a7* .text*17hbf4c95* .text*17hbf6c2b*
.text*17hbfde98* .text*17hbffbbf* .text*17hbffdbf* .text*17hc02f70* .text*17hc0694c* .text*17hc07ba9* .text*17hc1067f* .text*17hc18a77* .text*17hc19dfc*
.text*17hc1fc01* .text*17hc26a0e* .text*17hc287e6* .text*17hc3845d* .text*17hc399df* .text*17hc4d15e* .text*17hc4ddd5* .text*17hc5fe48* .text*17hc6122d*
.text*17hc83795* .text*17hc85421* .text*17hc856d0* .text*17hc8dace* .text*17hc8e88d* .text*17hc96719* .text*17hc9ad0b* .text*17hcb4d15* .text*17hcb5aa9*
.text*17hcbf226* .text*17hcc8ba9* .text*17hcc8bb5* .text*17hccfd3f* .text*17hcd65b7* .text*17hcd7eb9* .text*17hce8728* .text*17hcf272f* .text*17hcf7f48*
.text*17hcf7f77* .text*17hcfbff0* .text*17hcfc396* .text*17hd02ac8* .text*17hd127b9* .text*17hd209a4* .text*17hd26410* .text*17hd26f11* .text*17hd2a3a5*
.text*17hd38a36* .text*17hd4bbdc* .text*17hd504a2* .text*17hd579fd* .text*17hd59f28* .text*17hd61b3e* .text*17hd6214c* .text*17hd68e24* .text*17hd723f5*
.text*17hd88fb4* .text*17hd97279* .text*17hd9a2e7* .text*17hdae3ac* .text*17hdb528c* .text*17hdb5463* .text*17hdb5e7d* .text*17hdbae2d* .text*17hdbdd5f*
.text*17hdbf336* .text*17hdc7236* .text*17hdcbd15* .text*17hddc416* .text*17hde8d23* .text*17hdef1c0* .text*17hdf7b38* .text*17hdffda5* .text*17he01ace*
.text*17he05b67* .text*17he14d65* .text*17he15bad* .text*17he1664e* .text*17he1f021* .text*17he2681b* .text*17he27bed* .text*17he3419d* .text*17he39daf*
.text*17he59296* .text*17he607b2* .text*17he6b89b* .text*17he75b3a* .text*17he8b6d3* .text*17he97eab* .text*17he9fb00* .text*17hea2d4c* .text*17hea4d2e*
.text*17hea53e2* .text*17heac82e* .text*17heb1298* .text*17heba774* .text*17hebd7eb* .text*17hec7903* .text*17hecf22c* .text*17hecf53e* .text*17hed11ca*
.text*17hed9d0c* .text*17hee4858* .text*17hee5eaf* .text*17hee5fdd* .text*17heeb8ea* .text*17heec544* .text*17heecc60* .text*17heef90b* .text*17hef37ac*
.text*17hf021ce* .text*17hf05c77* .text*17hf0e6b2* .text*17hf1494b* .text*17hf15490* .text*17hf22de1* .text*17hf28137* .text*17hf28c94* .text*17hf44610*
.text*17hf46e83* .text*17hf521da* .text*17hf5567d* .text*17hf574d5* .text*17hf609a2* .text*17hf6f44e* .text*17hf75693* .text*17hf80ad3* .text*17hf9118c*
.text*17hf92c2b* .text*17hf9b309* .text*17hf9cf7a* .text*17hfa147f* .text*17hfa2be0* .text*17hfa5fa5* .text*17hfa9841* .text*17hfb2aa2* .text*17hfc6cc1*
.text*17hfc9280* .text*17hfce63c* .text*17hfd8a62* .text*17hfd90d6* .text*17hfea7be* .text*17hff8a11* .text*17hfff711*
    )
    /* Other editing */
    *(
.text*._ZN101_$LT$warpdeck..runtime..workers..problems..Problems$u20$as$u20$warpdeck..runtime..workers..Worker$GT$7perform17h*
.text*._ZN103_$LT$regex_automata..util* .text*._ZN104_$LT$regex_automata..util..primitives*
.text*._ZN105_$LT$regex_automata..meta..strategy..ReverseInner$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info*
.text*._ZN105_$LT$regex_automata..meta..strategy..ReverseInner$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12create_cache*
.text*._ZN105_$LT$regex_automata..meta..strategy..ReverseInner$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots*
.text*._ZN106_$LT$regex_automata..util* .text*._ZN107_$LT$regex_automata* .text*._ZN107_$LT$which* .text*._ZN11encoding_rs8Encoding6encode*
.text*._ZN120_$LT$alloc..string* .text*._ZN120_$LT$std* .text*._ZN12aho_corasick6packed5teddy7builder6x86_6423SlimAVX2$LT$4_usize$GT$* .text*._ZN12notify_types*
.text*._ZN12regex_syntax23is_escapeable_character* .text*._ZN12regex_syntax7unicode16SimpleCaseFolder*
.text*._ZN137_$LT$aho_corasick..packed..teddy..builder..x86_64..SlimAVX2$LT$4_usize$GT$$u* .text*._ZN14regex_automata3nfa8thompson9backtrack*
.text*._ZN14regex_automata4meta5regex5Regex11pattern_len* .text*._ZN14regex_automata4meta5regex5Regex7builder*
.text*._ZN14regex_automata4meta8wrappers10ReverseDFA* .text*._ZN14regex_automata4meta8wrappers23BoundedBacktrackerCache*
.text*._ZN14regex_automata4util10primitives* .text*._ZN14regex_automata4util4lazy* .text*._ZN14regex_automata4util4pool17Pool$LT$T$C$F$GT$*
.text*._ZN14regex_automata4util6search* .text*._ZN14regex_automata4util8captures8Captures17get_group_by_name* .text*._ZN14regex_automata6hybrid*
.text*._ZN3std2fs8metadata* .text*._ZN42_$LT$F$u* .text*._ZN49_$LT$blake* .text*._ZN4core3ptr100drop_in_place$LT$$u*
.text*._ZN4core3ptr100drop_in_place$LT$tokio* .text*._ZN4core3ptr102drop_in_place$LT$alloc..vec..Vec$LT$ignore* .text*._ZN4core3ptr103drop_in_place$LT$tokio*
.text*._ZN4core3ptr107drop_in_place$LT$$LP$std* .text*._ZN4core3ptr109drop_in_place$LT$alloc..vec..Vec$LT$alloc..sync..Arc$LT$warpdeck..app*
.text*._ZN4core3ptr110drop_in_place$LT$std..collections* .text*._ZN4core3ptr115drop_in_place$LT$core..option..Option$LT$alloc..boxed*
.text*._ZN4core3ptr119drop_in_place$LT$core..option..Option$LT$core..option*
.text*._ZN4core3ptr123drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$$LP$std..path..PathBuf$C$warpdeck..text..document*
.text*._ZN4core3ptr125drop_in_place$LT$tokio* .text*._ZN4core3ptr126drop_in_place$LT$tokio*
.text*._ZN4core3ptr129drop_in_place$LT$std..sync..mpmc..counter..Counter$LT$std..sync..mpmc..list..Channel$LT$notify*
.text*._ZN4core3ptr130drop_in_place$LT$tokio* .text*._ZN4core3ptr131drop_in_place$LT$core..option*
.text*._ZN4core3ptr134drop_in_place$LT$core..option..Option$LT$$LP$alloc* .text*._ZN4core3ptr135drop_in_place$LT$$LP$std*
.text*._ZN4core3ptr136drop_in_place$LT$std..sync* .text*._ZN4core3ptr141drop_in_place$LT$core..option..Option$LT$core*
.text*._ZN4core3ptr142drop_in_place$LT$alloc..vec..Vec$LT$$LP$warpdeck* .text*._ZN4core3ptr152drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr154drop_in_place$LT$alloc..boxed* .text*._ZN4core3ptr155drop_in_place$LT$core..iter* .text*._ZN4core3ptr156drop_in_place$LT$std..collections*
.text*._ZN4core3ptr161drop_in_place$LT$std..sync..poison* .text*._ZN4core3ptr168drop_in_place$LT$$LP$warpdeck*
.text*._ZN4core3ptr177drop_in_place$LT$alloc..boxed* .text*._ZN4core3ptr185drop_in_place$LT$core..iter..adapters..flatten*
.text*._ZN4core3ptr188drop_in_place$LT$regex_automata* .text*._ZN4core3ptr189drop_in_place$LT$warpdeck* .text*._ZN4core3ptr194drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr211drop_in_place$LT$alloc* .text*._ZN4core3ptr212drop_in_place$LT$std* .text*._ZN4core3ptr288drop_in_place$LT$core*
.text*._ZN4core3ptr37drop_in_place$LT$globset* .text*._ZN4core3ptr39drop_in_place$LT$fancy_regex* .text*._ZN4core3ptr41drop_in_place$LT$ignore*
.text*._ZN4core3ptr42drop_in_place$LT$fancy_regex..vm* .text*._ZN4core3ptr44drop_in_place$LT$$u5b$ignore*
.text*._ZN4core3ptr44drop_in_place$LT$warpdeck..app..Features$GT$* .text*._ZN4core3ptr45drop_in_place$LT$notify*
.text*._ZN4core3ptr45drop_in_place$LT$warpdeck..clangd* .text*._ZN4core3ptr46drop_in_place$LT$ignore* .text*._ZN4core3ptr46drop_in_place$LT$warpdeck..app*
.text*._ZN4core3ptr47drop_in_place$LT$notify* .text*._ZN4core3ptr480drop_in_place$LT$$LP$$LP$warpdeck* .text*._ZN4core3ptr489drop_in_place$LT$core*
.text*._ZN4core3ptr48drop_in_place$LT$warpdeck..app* .text*._ZN4core3ptr49drop_in_place$LT$warpdeck..app..files*
.text*._ZN4core3ptr49drop_in_place$LT$warpdeck..host..child* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..assist*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..editor* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..follow*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..launch* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..output*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..profile* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..search*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..sweep* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..traced*
.text*._ZN4core3ptr51drop_in_place$LT$warpdeck..app..buffers* .text*._ZN4core3ptr51drop_in_place$LT$warpdeck..app..debug*
.text*._ZN4core3ptr52drop_in_place$LT$warpdeck..app* .text*._ZN4core3ptr53drop_in_place$LT$warpdeck..app..compare*
.text*._ZN4core3ptr53drop_in_place$LT$warpdeck..app..profile* .text*._ZN4core3ptr54drop_in_place$LT$warpdeck..app*
.text*._ZN4core3ptr54drop_in_place$LT$warpdeck..compile* .text*._ZN4core3ptr54drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr554drop_in_place$LT$core..iter* .text*._ZN4core3ptr55drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr55drop_in_place$LT$warpdeck..text..document* .text*._ZN4core3ptr56drop_in_place$LT$ignore*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..dialog..field* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..editor..find*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..workspace* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..session* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..text..highlight*
.text*._ZN4core3ptr57drop_in_place$LT$alloc..vec..Vec$LT$ignore* .text*._ZN4core3ptr57drop_in_place$LT$regex*
.text*._ZN4core3ptr57drop_in_place$LT$warpdeck..app..debug..values..Values$GT$* .text*._ZN4core3ptr58drop_in_place$LT$warpdeck..app..files*
.text*._ZN4core3ptr58drop_in_place$LT$warpdeck..app..scrollback* .text*._ZN4core3ptr58drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr59drop_in_place$LT$warpdeck..app..debug* .text*._ZN4core3ptr60drop_in_place$LT$warpdeck..app..commands*
.text*._ZN4core3ptr60drop_in_place$LT$warpdeck..app..problems* .text*._ZN4core3ptr60drop_in_place$LT$warpdeck..compile..project..loose*
.text*._ZN4core3ptr61drop_in_place$LT$warpdeck..compile..build* .text*._ZN4core3ptr61drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr61drop_in_place$LT$warpdeck..text..storage..save* .text*._ZN4core3ptr62drop_in_place$LT$warpdeck..session*
.text*._ZN4core3ptr63drop_in_place$LT$warpdeck..compile..diagnostics* .text*._ZN4core3ptr63drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr648drop_in_place$LT$core* .text*._ZN4core3ptr64drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr64drop_in_place$LT$warpdeck..text*
.text*._ZN4core3ptr65drop_in_place$LT$alloc..vec..Vec$LT$$LP$usize$C$usize$RP$$GT$$GT$*
.text*._ZN4core3ptr65drop_in_place$LT$syntect..parsing..syntax_definition..Pattern$GT$* .text*._ZN4core3ptr65drop_in_place$LT$warpdeck..compile*
.text*._ZN4core3ptr66drop_in_place$LT$tokio* .text*._ZN4core3ptr66drop_in_place$LT$warpdeck..compile* .text*._ZN4core3ptr66drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr67drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr68drop_in_place$LT$warpdeck..compile*
.text*._ZN4core3ptr69drop_in_place$LT$warpdeck..compile* .text*._ZN4core3ptr70drop_in_place$LT$alloc..vec..Vec$LT$ignore*
.text*._ZN4core3ptr72drop_in_place$LT$tokio* .text*._ZN4core3ptr76drop_in_place$LT$core* .text*._ZN4core3ptr76drop_in_place$LT$tokio*
.text*._ZN4core3ptr78drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..app..problems*
.text*._ZN4core3ptr79drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..settings..trust* .text*._ZN4core3ptr82drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr83drop_in_place$LT$$LP$inotify* .text*._ZN4core3ptr85drop_in_place$LT$core..iter*
.text*._ZN4core3ptr85drop_in_place$LT$core..option..Option$LT$warpdeck..app..trace* .text*._ZN4core3ptr85drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr88drop_in_place$LT$core..option..Option$LT$warpdeck..app..present* .text*._ZN4core3ptr88drop_in_place$LT$warpdeck..runtime..server*
.text*._ZN4core3ptr91drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..compile*
.text*._ZN4core3ptr94drop_in_place$LT$core..option..Option$LT$warpdeck..emulator..debug* .text*._ZN4core3ptr94drop_in_place$LT$tokio*
.text*._ZN4core3ptr96drop_in_place$LT$core..option..Option$LT$regex_automata* .text*._ZN4core3ptr97drop_in_place$LT$alloc..collections*
.text*._ZN4core3ptr97drop_in_place$LT$alloc..vec..Vec$LT$syntect..parsing..syntax_definition..ContextReference$GT$$GT$*
.text*._ZN4core3ptr97drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$warpdeck..app..files* .text*._ZN4core3ptr98drop_in_place$LT$once_cell*
.text*._ZN4core3ptr98drop_in_place$LT$which* .text*._ZN4core3ptr99drop_in_place$LT$core..option..Option$LT$warpdeck..session*
.text*._ZN4core3ptr99drop_in_place$LT$tokio* .text*._ZN51_$LT$blake* .text*._ZN52_$LT$std* .text*._ZN55_$LT$which* .text*._ZN56_$LT$ropey*
.text*._ZN59_$LT$which* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$7get_mut* .text*._ZN5alloc4sync11data_offset*
.text*._ZN5alloc4sync16Arc$LT$T$C$A$GT$9drop_slow* .text*._ZN5alloc4sync22Arc$LT$$u* .text*._ZN5alloc5boxed16Box$LT$T$C$A$GT$*
.text*._ZN5regex5regex6string5Regex11captures_at* .text*._ZN5regex5regex6string5Regex3new* .text*._ZN5regex8builders6string* .text*._ZN5regex8builders7Builder*
.text*._ZN5ropey4iter5Chars* .text*._ZN5ropey4rope100_$LT$impl$u* .text*._ZN5ropey4tree4node4Node17remove_char_range*
.text*._ZN5ropey4tree9node_text8NodeText12remove_range* .text*._ZN5which6finder22has_trailing_separator* .text*._ZN5which6finder25is_ordinary_relative_path*
.text*._ZN5which6finder33WhichFindIterator$LT$TSys$C$F$GT$* .text*._ZN61_$LT$std..fs*
.text*._ZN61_$LT$std..path..PathBuf$u20$as$u20$which..finder..PathExt$GT$13has_separator* .text*._ZN62_$LT$ropey* .text*._ZN63_$LT$regex_syntax..hir..Hir$u*
.text*._ZN64_$LT$tempfile* .text*._ZN65_$LT$warpdeck..folders* .text*._ZN67_$LT$regex* .text*._ZN68_$LT$warpdeck..gpu* .text*._ZN6blake318parent_node_output*
.text*._ZN6blake32io* .text*._ZN6blake36Hasher* .text*._ZN6ignore19PartialErrorBuilder* .text*._ZN6ignore3dir* .text*._ZN6ignore4walk*
.text*._ZN6ignore5types5Types5empty* .text*._ZN6ignore8pathutil* .text*._ZN6ignore9gitignore16GitignoreBuilder12build_global*
.text*._ZN6ignore9gitignore16GitignoreBuilder3new* .text*._ZN6ignore9gitignore16GitignoreBuilder5build* .text*._ZN6ignore9gitignore19parse_excludes_file*
.text*._ZN6ignore9gitignore23gitconfig_excludes_path* .text*._ZN6ignore9gitignore9Gitignore* .text*._ZN71_$LT$mio* .text*._ZN72_$LT$warpdeck..compile*
.text*._ZN73_$LT$notify* .text*._ZN74_$LT$warpdeck..host* .text*._ZN75_$LT$mio* .text*._ZN76_$LT$walkdir* .text*._ZN77_$LT$mio* .text*._ZN78_$LT$walkdir*
.text*._ZN79_$LT$warpdeck..app..files* .text*._ZN79_$LT$warpdeck..compile..diagnostics* .text*._ZN7globset14GlobSetBuilder* .text*._ZN7globset7GlobSet3new*
.text*._ZN7similar10algorithms5myers1V3new* .text*._ZN7similar10algorithms7capture* .text*._ZN7similar10algorithms7replace16Replace$LT$D$GT$13flush_del_ins*
.text*._ZN7similar5types* .text*._ZN7walkdir* .text*._ZN80_$LT$tokio* .text*._ZN81_$LT$warpdeck..app..editor* .text*._ZN81_$LT$warpdeck..compile*
.text*._ZN82_$LT$tokio..sync* .text*._ZN83_$LT$warpdeck..session* .text*._ZN83_$LT$warpdeck..text* .text*._ZN85_$LT$regex_automata..util..wire*
.text*._ZN85_$LT$regex_syntax* .text*._ZN85_$LT$warpdeck..app..problems..Problems$u20$as$u20$warpdeck..app..feature..Feature$GT$5event*
.text*._ZN86_$LT$warpdeck..compile* .text*._ZN87_$LT$regex* .text*._ZN88_$LT$regex_automata..util..search..Input$u* .text*._ZN88_$LT$tokio..runtime*
.text*._ZN89_$LT$regex* .text*._ZN8tempfile3dir* .text*._ZN8warpdeck2ui4grid8pictures* .text*._ZN8warpdeck2ui6canvas6Canvas7restyle*
.text*._ZN8warpdeck2ui6editor11annotations* .text*._ZN8warpdeck2ui8problems*
.text*._ZN8warpdeck3app5files6saving45_$LT$impl$u20$warpdeck..app..files..Files$GT$4quit*
.text*._ZN8warpdeck3app5files6saving45_$LT$impl$u20$warpdeck..app..files..Files$GT$4save*
.text*._ZN8warpdeck3app5files6saving45_$LT$impl$u20$warpdeck..app..files..Files$GT$7save_to* .text*._ZN8warpdeck3app5shell5Shell8question*
.text*._ZN8warpdeck3app5state6Router7command* .text*._ZN8warpdeck3app6dialog6choice6Choice7dismiss*
.text*._ZN8warpdeck3app6editor10completion11Completions4open* .text*._ZN8warpdeck3app6editor5popup* .text*._ZN8warpdeck3app6editor6Editor*
.text*._ZN8warpdeck3app7buffers7staging48_$LT$impl$u20$warpdeck..app..buffers..Buffer$GT$14has_demo_edits* .text*._ZN8warpdeck3app8problems4list3Row*
.text*._ZN8warpdeck3app8problems4list4List7replace* .text*._ZN8warpdeck3app8problems6builds10run_target* .text*._ZN8warpdeck3app8problems6builds13file_to_build*
.text*._ZN8warpdeck3app8problems6builds51_$LT$impl$u20$warpdeck..app..problems..Problems$GT$5check*
.text*._ZN8warpdeck3app8problems6builds51_$LT$impl$u20$warpdeck..app..problems..Problems$GT$5start* .text*._ZN8warpdeck3app8problems6report*
.text*._ZN8warpdeck3app8problems7project* .text*._ZN8warpdeck3app8viewport4rows* .text*._ZN8warpdeck3app8viewport8Viewport6locate*
.text*._ZN8warpdeck3app8viewport8Viewport6scroll* .text*._ZN8warpdeck3app9workspace9Workspace6notify* .text*._ZN8warpdeck3app9workspace9Workspace7path_of*
.text*._ZN8warpdeck3cxx5slips* .text*._ZN8warpdeck3cxx6nested* .text*._ZN8warpdeck3cxx8includes* .text*._ZN8warpdeck4host5child5Child13start_sparing17h*
.text*._ZN8warpdeck4host6cancel* .text*._ZN8warpdeck4host7process* .text*._ZN8warpdeck4text10completion4rank* .text*._ZN8warpdeck4text10completion52_$LT$impl$u*
.text*._ZN8warpdeck4text4wrap* .text*._ZN8warpdeck4text6indent*
.text*._ZN8warpdeck4text6levels52_$LT$impl$u20$warpdeck..text..language..Language$GT$11opens_level*
.text*._ZN8warpdeck4text6levels52_$LT$impl$u20$warpdeck..text..language..Language$GT$7code_of* .text*._ZN8warpdeck4text6motion*
.text*._ZN8warpdeck4text6typing50_$LT$impl$u20$warpdeck..text..editing..Editing$GT$10break_line*
.text*._ZN8warpdeck4text6typing50_$LT$impl$u20$warpdeck..text..editing..Editing$GT$6delete* .text*._ZN8warpdeck4text6typing52_$LT$impl$u*
.text*._ZN8warpdeck4text7columns* .text*._ZN8warpdeck4text7editing7Editing4undo* .text*._ZN8warpdeck4text7editing7Editing9return_to*
.text*._ZN8warpdeck4text7storage10attributes* .text*._ZN8warpdeck4text7storage4save15replacement_for* .text*._ZN8warpdeck4text7storage4save7replace*
.text*._ZN8warpdeck4text7storage4save8open_old* .text*._ZN8warpdeck4text7storage4save9temporary* .text*._ZN8warpdeck4text7storage6drafts6Drafts14remove_journal*
.text*._ZN8warpdeck4text7storage6drafts6Drafts6remove* .text*._ZN8warpdeck4text7storage6format* .text*._ZN8warpdeck4text7storage7journal*
.text*._ZN8warpdeck4text8brackets13brackets_near* .text*._ZN8warpdeck4text8brackets14partner_within* .text*._ZN8warpdeck4text8document8Document4take*
.text*._ZN8warpdeck4text9revisions* .text*._ZN8warpdeck5words15with_line_feeds* .text*._ZN8warpdeck6launch5build5build*
.text*._ZN8warpdeck7compile11diagnostics12drop_repeats* .text*._ZN8warpdeck7compile11diagnostics4read* .text*._ZN8warpdeck7compile11diagnostics5parse*
.text*._ZN8warpdeck7compile11diagnostics5slips12encoding_row* .text*._ZN8warpdeck7compile11diagnostics5slips14replace_errors*
.text*._ZN8warpdeck7compile11diagnostics5texts* .text*._ZN8warpdeck7compile11diagnostics6column* .text*._ZN8warpdeck7compile11diagnostics6locate*
.text*._ZN8warpdeck7compile11diagnostics7explain* .text*._ZN8warpdeck7compile11diagnostics7removed* .text*._ZN8warpdeck7compile5build10invocation*
.text*._ZN8warpdeck7compile5build4arch4Arch13virtual_flags* .text*._ZN8warpdeck7compile5build4arch4Arch8for_gpus* .text*._ZN8warpdeck7compile5build4host*
.text*._ZN8warpdeck7compile5build4link51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$13build_sources*
.text*._ZN8warpdeck7compile5build5cache12require_room* .text*._ZN8warpdeck7compile5build5cache5Cache7look_up* .text*._ZN8warpdeck7compile5build5cache9hash_file*
.text*._ZN8warpdeck7compile5build5flags14forced_headers* .text*._ZN8warpdeck7compile5build5flags21other_include_folders*
.text*._ZN8warpdeck7compile5build5flags6inputs* .text*._ZN8warpdeck7compile5build5flags6values*
.text*._ZN8warpdeck7compile5build5parts51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$10has_pascal*
.text*._ZN8warpdeck7compile5build5parts51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$23require_fitting_toolkit*
.text*._ZN8warpdeck7compile5build6target21without_architectures* .text*._ZN8warpdeck7compile5build6target6Target5flags*
.text*._ZN8warpdeck7compile5build7Builder11flag_inputs* .text*._ZN8warpdeck7compile5build7Builder12read_sources*
.text*._ZN8warpdeck7compile5build7Builder13build_in_room* .text*._ZN8warpdeck7compile5build7Builder9tools_key* .text*._ZN8warpdeck7compile5build7compile*
.text*._ZN8warpdeck7compile5build7headers* .text*._ZN8warpdeck7compile5build7sources* .text*._ZN8warpdeck7compile5paths*
.text*._ZN8warpdeck7compile5torch12is_extension* .text*._ZN8warpdeck7compile5torch7kernels13kernels_alone* .text*._ZN8warpdeck7compile5torch9is_header*
.text*._ZN8warpdeck7compile7project4root4Root13is_build_file* .text*._ZN8warpdeck7compile7project4root4Root9all_above*
.text*._ZN8warpdeck7compile7project51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$17build_making_room*
.text*._ZN8warpdeck7compile7project51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$5build* .text*._ZN8warpdeck7compile7project5loose*
.text*._ZN8warpdeck7compile7project6header* .text*._ZN8warpdeck7compile7project7resolve* .text*._ZN8warpdeck7compile7project7symbols*
.text*._ZN8warpdeck7compile7project8Resolver16remembered_units* .text*._ZN8warpdeck7compile7project8Resolver17build_from_memory*
.text*._ZN8warpdeck7compile7toolkit* .text*._ZN8warpdeck7runtime4lane4Lane6finish* .text*._ZN8warpdeck7runtime7workers5debug8Debugger*
.text*._ZN8warpdeck7runtime7workers5trace5Trace* .text*._ZN8warpdeck7runtime7workers7Workers* .text*._ZN93_$LT$tokio* .text*._ZN94_$LT$regex_syntax*
.text*._ZN94_$LT$tokio* .text*._ZN95_$LT$warpdeck..runtime..workers..share..Share$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish*
.text*._ZN95_$LT$warpdeck..runtime..workers..shell..Shell$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish* .text*._ZN97_$LT$regex*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$25which_overlapping_matches*
.text*._ZN98_$LT$regex* .text*._ZN98_$LT$warpdeck..runtime..workers..debug..Debugger$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish*
.text*._ZN99_$LT$warpdeck..runtime..workers..cluster..Cluster$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish* .text*17h001c3e* .text*17h00318f*
.text*17h0088db* .text*17h021486* .text*17h026e90* .text*17h02b573* .text*17h039b73* .text*17h055b0a* .text*17h0569e0* .text*17h05ce44* .text*17h06b3f3*
.text*17h077ed6* .text*17h0793e0* .text*17h07c6f8* .text*17h095107* .text*17h09accb* .text*17h0ae46a* .text*17h0b8523* .text*17h0b98be* .text*17h0c0e6f*
.text*17h0cc696* .text*17h0cda2b* .text*17h0db5ba* .text*17h0dde65* .text*17h0ef8e4* .text*17h0f2ba3* .text*17h105abd* .text*17h10bd60* .text*17h1108ef*
.text*17h11e59d* .text*17h120a86* .text*17h1257cd* .text*17h12f230* .text*17h1336d9* .text*17h13ae19* .text*17h13e7c2* .text*17h14d9d8* .text*17h153a14*
.text*17h15aef0* .text*17h16b16e* .text*17h16f8fc* .text*17h1754e8* .text*17h17850b* .text*17h1855c0* .text*17h1895b0* .text*17h1a2aab* .text*17h1a6140*
.text*17h1ae21c* .text*17h1b3675* .text*17h1b904d* .text*17h1c288e* .text*17h1c888a* .text*17h1d2b29* .text*17h1d908c* .text*17h1f03c3* .text*17h1f5aca*
.text*17h1f755e* .text*17h1f7a6d* .text*17h1fd098* .text*17h206ddc* .text*17h210445* .text*17h21ae9a* .text*17h21ec0c* .text*17h223311* .text*17h23092f*
.text*17h23943e* .text*17h244e2d* .text*17h248858* .text*17h24bc95* .text*17h24ed28* .text*17h252023* .text*17h258d3c* .text*17h25aac1* .text*17h25b00e*
.text*17h25b7bb* .text*17h25ddd6* .text*17h26130d* .text*17h262768* .text*17h263137* .text*17h27c2bd* .text*17h2807a7* .text*17h286588* .text*17h28c59f*
.text*17h2a62ff* .text*17h2ada25* .text*17h2b010b* .text*17h2bb09c* .text*17h2bc420* .text*17h2e9114* .text*17h2eb5ab* .text*17h2f29f8* .text*17h2f5654*
.text*17h30581f* .text*17h3067ff* .text*17h30e09a* .text*17h30eeaa* .text*17h318deb* .text*17h32223f* .text*17h32dc9a* .text*17h33c7dd* .text*17h33d97d*
.text*17h358817* .text*17h358a6f* .text*17h361355* .text*17h36a1a1* .text*17h36ed1a* .text*17h36f00b* .text*17h3851df* .text*17h396bc5* .text*17h3a2af0*
.text*17h3ba143* .text*17h3f8c90* .text*17h3ffa46* .text*17h409cdf* .text*17h40a540* .text*17h4100bd* .text*17h412bdb* .text*17h4161cd* .text*17h420114*
.text*17h42ac86* .text*17h42b34c* .text*17h43185b* .text*17h432a63* .text*17h437cca* .text*17h439022* .text*17h4429ac* .text*17h44eb48* .text*17h4520dd*
.text*17h459b37* .text*17h46bd92* .text*17h47306d* .text*17h47ca4c* .text*17h483959* .text*17h49d537* .text*17h49eea8* .text*17h4a5448* .text*17h4b4d8c*
.text*17h4c1638* .text*17h4d241f* .text*17h4d2a87* .text*17h4dec71* .text*17h4f1184* .text*17h4f5191* .text*17h4fc9b3* .text*17h505968* .text*17h50a978*
.text*17h50ce02* .text*17h512bc6* .text*17h51a09c* .text*17h538d37* .text*17h542ad9* .text*17h54698b* .text*17h547d25* .text*17h54cf87* .text*17h553012*
.text*17h555c97* .text*17h55626b* .text*17h562f46* .text*17h563054* .text*17h563218* .text*17h56c883* .text*17h56d671* .text*17h570f53* .text*17h58fbd6*
.text*17h5921eb* .text*17h5b6860* .text*17h5bc23e* .text*17h5c9381* .text*17h5cc431* .text*17h5ce594* .text*17h5cfcf5* .text*17h5d31f8* .text*17h5d52c8*
.text*17h5e510a* .text*17h5e97bd* .text*17h5f1e48* .text*17h5fc38c* .text*17h5fcfe2* .text*17h5fdff3* .text*17h5ff371* .text*17h5ff962* .text*17h5ffae2*
.text*17h60655b* .text*17h60c414* .text*17h611cc8* .text*17h61f82e* .text*17h6202e0* .text*17h62360a* .text*17h62a3fa* .text*17h62dac8* .text*17h62f556*
.text*17h636794* .text*17h639941* .text*17h63ac93* .text*17h63d315* .text*17h6416aa* .text*17h6465cd* .text*17h653427* .text*17h6567b5* .text*17h67ebec*
.text*17h68d4dd* .text*17h69207e* .text*17h69cafb* .text*17h6a8482* .text*17h6a86a6* .text*17h6a89fd* .text*17h6af9ab* .text*17h6b90a6* .text*17h6bb17e*
.text*17h6bcb03* .text*17h6ca87d* .text*17h6d111e* .text*17h6d740d* .text*17h6d7dcd* .text*17h6ee9f5* .text*17h6fe198* .text*17h6fe513* .text*17h70cce0*
.text*17h724ace* .text*17h744bde* .text*17h749dda* .text*17h74fb86* .text*17h767b64* .text*17h769bd0* .text*17h778490* .text*17h792bc0* .text*17h794059*
.text*17h79ed4b* .text*17h7a9664* .text*17h7b30ca* .text*17h7b3758* .text*17h7cb501* .text*17h7cffb1* .text*17h7d9545* .text*17h7d9a9b* .text*17h7e214e*
.text*17h7e3649* .text*17h7f2941* .text*17h7f29c5* .text*17h7f7a4f* .text*17h807682* .text*17h81a57d* .text*17h821118* .text*17h82633d* .text*17h8372d6*
.text*17h837b81* .text*17h837df4* .text*17h83f808* .text*17h84066a* .text*17h86feaf* .text*17h874b52* .text*17h881f49* .text*17h886516* .text*17h89ad0c*
.text*17h8a18f0* .text*17h8ac3d9* .text*17h8c5293* .text*17h8de04f* .text*17h8e1dc6* .text*17h8ffcff* .text*17h900688* .text*17h90e6a0* .text*17h91b09e*
.text*17h924378* .text*17h925772* .text*17h927997* .text*17h929e0f* .text*17h92f2fb* .text*17h93a3f5* .text*17h93ac07* .text*17h946a43* .text*17h94d8bc*
.text*17h94f24d* .text*17h95a9c5* .text*17h961b46* .text*17h9634b3* .text*17h96c490* .text*17h9776d6* .text*17h989696* .text*17h98c293* .text*17h993ee6*
.text*17h99473b* .text*17h9b1760* .text*17h9b600e* .text*17h9bc88d* .text*17h9d5d65* .text*17h9d8cbb* .text*17h9e0292* .text*17h9e508d* .text*17h9f39f4*
.text*17ha1ae09* .text*17ha23859* .text*17ha365f5* .text*17ha3b19d* .text*17ha3c74c* .text*17ha404cf* .text*17ha42821* .text*17ha5118b* .text*17ha51fd0*
.text*17ha5a010* .text*17ha5fbf9* .text*17ha63b6b* .text*17ha64ac5* .text*17ha7622e* .text*17ha800cd* .text*17ha88e3b* .text*17haac357* .text*17habf7b0*
.text*17hacff9a* .text*17had055a* .text*17hae45eb* .text*17haf424b* .text*17hb0ad01* .text*17hb13492* .text*17hb28b88* .text*17hb392a1* .text*17hb3a329*
.text*17hb4134c* .text*17hb59d6a* .text*17hb61024* .text*17hb63928* .text*17hb66a62* .text*17hb6b3d4* .text*17hb6ebe6* .text*17hb7056e* .text*17hb78b90*
.text*17hb7f968* .text*17hb8483f* .text*17hbb8825* .text*17hbcce78* .text*17hbd99e9* .text*17hbe3570* .text*17hbf9b32* .text*17hc01fd0* .text*17hc16cfc*
.text*17hc16ed4* .text*17hc28437* .text*17hc2bce9* .text*17hc2c80d* .text*17hc3352d* .text*17hc3d682* .text*17hc40f1c* .text*17hc434a5* .text*17hc4ee89*
.text*17hc58d56* .text*17hc66fdf* .text*17hc7541d* .text*17hc7a925* .text*17hc7afaa* .text*17hc7dab8* .text*17hc80e53* .text*17hc882a7* .text*17hc9b4c3*
.text*17hca8f19* .text*17hcb5a42* .text*17hcd82ab* .text*17hce6140* .text*17hcf02e7* .text*17hcf243b* .text*17hcfade8* .text*17hcfd48c* .text*17hcff68c*
.text*17hd0cc6d* .text*17hd17694* .text*17hd3c5dc* .text*17hd43283* .text*17hd46975* .text*17hd4886f* .text*17hd4dba6* .text*17hd517fd* .text*17hd5583e*
.text*17hd58eb1* .text*17hd7aa1d* .text*17hd7f6d8* .text*17hd9bee9* .text*17hda1f65* .text*17hda7f4f* .text*17hdbc4c9* .text*17hdbca41* .text*17hdc6fa5*
.text*17hdd23a3* .text*17hdd77b5* .text*17hdec437* .text*17hdf2e42* .text*17he0148c* .text*17he070a4* .text*17he23ead* .text*17he3bd5b* .text*17he3d8f2*
.text*17he4aebc* .text*17he50b26* .text*17he5bb3c* .text*17he5fe79* .text*17he65f87* .text*17he6c7ac* .text*17he74e67* .text*17he7559a* .text*17he83441*
.text*17he83be4* .text*17he86ca9* .text*17he8ae3e* .text*17he91071* .text*17he93500* .text*17he960ce* .text*17hea25f6* .text*17hea719f* .text*17hea79cc*
.text*17hecda76* .text*17hed2622* .text*17hee6836* .text*17heeb13e* .text*17hef8f80* .text*17hef9f30* .text*17hefe08b* .text*17hf09c17* .text*17hf13d8a*
.text*17hf4a2ee* .text*17hf5102b* .text*17hf54ae9* .text*17hf58311* .text*17hf86038* .text*17hf879f3* .text*17hfabcea* .text*17hfb3e58* .text*17hfb58ff*
.text*17hfc0882* .text*17hfd3309* .text*17hfdf9cb* .text*17hfe3ff5*
    )
    /* Other copies */
    *(
.text*._ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$3nth*
.text*._ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN102_$LT$core..iter..adapters..map..Map$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4fold*
.text*._ZN102_$LT$core..iter..adapters..map..Map$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN102_$LT$core..iter..adapters..map..Map$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$8try_fold* .text*._ZN103_$LT$alloc*
.text*._ZN104_$LT$core..iter..adapters..cloned..Cloned$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4fold*
.text*._ZN104_$LT$core..iter..adapters..copied..Copied$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$3nth*
.text*._ZN104_$LT$core..iter..adapters..copied..Copied$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$11search_half*
.text*._ZN106_$LT$core..iter* .text*._ZN108_$LT$alloc..collections..btree..map..Iter$LT$K$C$V$GT$$u*
.text*._ZN108_$LT$core..iter..adapters..filter..Filter$LT$I$C$P$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN10libloading2os4unix12with_dlerror* .text*._ZN10libloading2os4unix7Library4open* .text*._ZN10serde_core2de9SeqAccess*
.text*._ZN10serde_core3ser10Serializer* .text*._ZN10serde_core3ser12SerializeMap* .text*._ZN10serde_json2de10from_trait*
.text*._ZN10serde_json2de21Deserializer$LT$R$GT$10peek_error* .text*._ZN10serde_json3ser18format_escaped_str* .text*._ZN10serde_json5value2de82_$LT$impl$u*
.text*._ZN110_$LT$core* .text*._ZN111_$LT$alloc* .text*._ZN111_$LT$core..result* .text*._ZN113_$LT$core..ops*
.text*._ZN114_$LT$core..iter..adapters..flatten..FlatMap$LT$I$C$U$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next* .text*._ZN114_$LT$similar*
.text*._ZN115_$LT$core..iter..adapters..filter_map..FilterMap$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN116_$LT$core..iter..adapters..flatten..FlattenCompat$LT$I$C$U$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN116_$LT$core..iter..adapters..flatten..FlattenCompat$LT$I$C$U$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$8try_fold*
.text*._ZN119_$LT$alloc* .text*._ZN119_$LT$regex_automata* .text*._ZN120_$LT$alloc* .text*._ZN125_$LT$alloc*
.text*._ZN12aho_corasick11ahocorasick18AhoCorasickBuilder5build* .text*._ZN12aho_corasick6packed5teddy7generic14Teddy$LT$_$GT$*
.text*._ZN12aho_corasick9automaton12try_find_fwd* .text*._ZN12aho_corasick9automaton9Automaton8try_find* .text*._ZN132_$LT$alloc* .text*._ZN136_$LT$alloc*
.text*._ZN137_$LT$alloc* .text*._ZN13unicode_width6lookup* .text*._ZN140_$LT$alloc* .text*._ZN14regex_automata4meta5regex7Builder*
.text*._ZN14regex_automata4util4pool* .text*._ZN14regex_automata4util5empty* .text*._ZN182_$LT$serde_core* .text*._ZN209_$LT$syntect* .text*._ZN216_$LT$syntect*
.text*._ZN218_$LT$syntect* .text*._ZN3nix5fcntl* .text*._ZN3std2fs4File4open* .text*._ZN3std2io10read_until* .text*._ZN3std2io16append_to_string*
.text*._ZN3std2io18default_read_exact* .text*._ZN3std2io19default_read_to_end* .text*._ZN3std2io5Write9write_all* .text*._ZN3std2io8buffered*
.text*._ZN3std3env10join_paths* .text*._ZN3std3sys* .text*._ZN3std4path4Path4join* .text*._ZN3std4sync4mpmc15Sender$LT$T$GT$*
.text*._ZN3std4sync4mpmc17Receiver$LT$T$GT$* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4recv* .text*._ZN3std4sync4mpmc7counter* .text*._ZN3std4sync4once*
.text*._ZN3std4sync9once_lock17OnceLock$LT$T$GT$10initialize* .text*._ZN3std6thread5local17LocalKey$LT$T$GT$4with* .text*._ZN3std6thread7builder*
.text*._ZN3std7process* .text*._ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$* .text*._ZN49_$LT$T$u20$as$u20$alloc* .text*._ZN4core3ops8function5impls*
.text*._ZN4core3ops8function6FnOnce* .text*._ZN4core3ptr101drop_in_place$LT$core..cell* .text*._ZN4core3ptr104drop_in_place$LT$linked_hash_map*
.text*._ZN4core3ptr125drop_in_place$LT$core..result..Result$LT$std* .text*._ZN4core3ptr130drop_in_place$LT$core..result*
.text*._ZN4core3ptr147drop_in_place$LT$std* .text*._ZN4core3ptr151drop_in_place$LT$$LT$warpdeck..runtime..workers..grid*
.text*._ZN4core3ptr361drop_in_place$LT$regex_automata* .text*._ZN4core3ptr366drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr37drop_in_place$LT$walkdir..DirList$GT$* .text*._ZN4core3ptr38drop_in_place$LT$std* .text*._ZN4core3ptr39drop_in_place$LT$std*
.text*._ZN4core3ptr40drop_in_place$LT$ignore* .text*._ZN4core3ptr41drop_in_place$LT$notify* .text*._ZN4core3ptr42drop_in_place$LT$alloc*
.text*._ZN4core3ptr42drop_in_place$LT$fancy_regex* .text*._ZN4core3ptr42drop_in_place$LT$flate* .text*._ZN4core3ptr42drop_in_place$LT$std..io*
.text*._ZN4core3ptr43drop_in_place$LT$aho_corasick* .text*._ZN4core3ptr43drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr45drop_in_place$LT$ignore*
.text*._ZN4core3ptr45drop_in_place$LT$libloading* .text*._ZN4core3ptr45drop_in_place$LT$regex* .text*._ZN4core3ptr46drop_in_place$LT$bincode*
.text*._ZN4core3ptr47drop_in_place$LT$alloc..vec..Vec$LT$u32$GT$$GT$* .text*._ZN4core3ptr47drop_in_place$LT$notify_types*
.text*._ZN4core3ptr48drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr49drop_in_place$LT$ignore* .text*._ZN4core3ptr50drop_in_place$LT$std*
.text*._ZN4core3ptr50drop_in_place$LT$tokio* .text*._ZN4core3ptr52drop_in_place$LT$regex_syntax..ast..ClassSetItem$GT$*
.text*._ZN4core3ptr53drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr53drop_in_place$LT$ropey* .text*._ZN4core3ptr55drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr55drop_in_place$LT$tokio..runtime..scheduler* .text*._ZN4core3ptr56drop_in_place$LT$aho_corasick* .text*._ZN4core3ptr57drop_in_place$LT$std*
.text*._ZN4core3ptr58drop_in_place$LT$aho_corasick..nfa* .text*._ZN4core3ptr59drop_in_place$LT$aho_corasick* .text*._ZN4core3ptr60drop_in_place$LT$alloc*
.text*._ZN4core3ptr61drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr62drop_in_place$LT$alloc..vec..Vec$LT$std*
.text*._ZN4core3ptr63drop_in_place$LT$alloc..vec..Vec$LT$globset* .text*._ZN4core3ptr65drop_in_place$LT$alloc..vec..Vec$LT$alloc*
.text*._ZN4core3ptr65drop_in_place$LT$syntect* .text*._ZN4core3ptr66drop_in_place$LT$syntect* .text*._ZN4core3ptr67drop_in_place$LT$alloc..vec..Vec$LT$ignore*
.text*._ZN4core3ptr67drop_in_place$LT$std* .text*._ZN4core3ptr67drop_in_place$LT$tokio..runtime*
.text*._ZN4core3ptr69drop_in_place$LT$core..option..Option$LT$ignore* .text*._ZN4core3ptr70drop_in_place$LT$alloc..boxed*
.text*._ZN4core3ptr70drop_in_place$LT$alloc..vec..Vec$LT$std* .text*._ZN4core3ptr71drop_in_place$LT$alloc..boxed..Box$LT$regex_syntax*
.text*._ZN4core3ptr72drop_in_place$LT$alloc..vec..Vec$LT$ignore* .text*._ZN4core3ptr73drop_in_place$LT$alloc..boxed..Box$LT$regex_syntax..ast..SetFlags$GT$$GT$*
.text*._ZN4core3ptr73drop_in_place$LT$alloc..vec..Vec$LT$globset* .text*._ZN4core3ptr73drop_in_place$LT$alloc..vec..Vec$LT$std*
.text*._ZN4core3ptr74drop_in_place$LT$$LP$alloc* .text*._ZN4core3ptr75drop_in_place$LT$alloc..boxed..Box$LT$regex_syntax*
.text*._ZN4core3ptr76drop_in_place$LT$alloc..vec..Vec$LT$ratatui_core* .text*._ZN4core3ptr76drop_in_place$LT$alloc..vec..Vec$LT$toml_parser*
.text*._ZN4core3ptr76drop_in_place$LT$regex_automata* .text*._ZN4core3ptr79drop_in_place$LT$alloc..boxed..Box$LT$regex_syntax*
.text*._ZN4core3ptr81drop_in_place$LT$std..io..buffered..bufreader* .text*._ZN4core3ptr83drop_in_place$LT$alloc..vec..Vec$LT$regex_automata..hybrid*
.text*._ZN4core3ptr85drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick* .text*._ZN4core3ptr86drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick*
.text*._ZN4core3ptr86drop_in_place$LT$core..result..Result$LT$std* .text*._ZN4core3ptr88drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick*
.text*._ZN4core3ptr91drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3str* .text*._ZN4core4hash11BuildHasher*
.text*._ZN4core4iter6traits12double_ended19DoubleEndedIterator5rfold* .text*._ZN4core4iter6traits8iterator8Iterator3nth*
.text*._ZN4core4iter6traits8iterator8Iterator5eq_by* .text*._ZN4core4iter6traits8iterator8Iterator8try_fold*
.text*._ZN4core4iter6traits8iterator8Iterator9partition* .text*._ZN4core4iter8adapters11try_process* .text*._ZN4core4iter8adapters3zip*
.text*._ZN4core4iter8adapters7flatten17and_then_or_clear* .text*._ZN4core4iter8adapters7flatten26FlattenCompat$LT$I$C$U$GT$*
.text*._ZN4core4iter8adapters8peekable* .text*._ZN4core5array* .text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$11copy_within*
.text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$13binary_search* .text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$15partition_point*
.text*._ZN4core5slice4sort6shared5pivot* .text*._ZN4core5slice4sort6shared9smallsort11insert_tail* .text*._ZN4core5slice4sort6shared9smallsort12sort4_stable*
.text*._ZN4core5slice4sort6shared9smallsort19bidirectional_merge* .text*._ZN4core5slice4sort6shared9smallsort25insertion_sort_shift_left*
.text*._ZN4core5slice4sort6shared9smallsort31small_sort_general_with_scratch* .text*._ZN4core5slice4sort6stable* .text*._ZN4core5slice4sort8unstable7ipnsort*
.text*._ZN4core5slice5index* .text*._ZN4core6option15Option$LT$T$GT$3map* .text*._ZN4core6option15Option$LT$T$GT$6filter*
.text*._ZN4core6option15Option$LT$T$GT$8and_then* .text*._ZN4core6result* .text*._ZN50_$LT$T$u20$as$u20$alloc* .text*._ZN54_$LT$$LP$V$C$U$C$T$RP$$u*
.text*._ZN5alloc11collections5btree3fix176_$LT$impl$u20$alloc..collections..btree..node..NodeRef$LT$alloc..collections..btree..node..marker..Mut$C$K$C$V$C$alloc..collections..btree..node..marker..LeafOrInternal$GT$$GT$31fix_node_and_affected_ancestors*
.text*._ZN5alloc11collections5btree3fix178_$LT$impl$u* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$27bulk_build_from_sorted_iter*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$3get* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$5entry*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$6insert* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$6remove*
.text*._ZN5alloc11collections5btree3map25IntoIter$LT$K$C$V$C$A$GT$* .text*._ZN5alloc11collections5btree3map5entry22Entry$LT$K$C$V$C$A$GT$10or_default*
.text*._ZN5alloc11collections5btree3map5entry28VacantEntry$LT$K$C$V$C$A$GT$* .text*._ZN5alloc11collections5btree3set21BTreeSet$LT$T$C$A$GT$16from_sorted_iter*
.text*._ZN5alloc11collections5btree3set21BTreeSet$LT$T$C$A$GT$6retain* .text*._ZN5alloc11collections5btree4node115NodeRef$LT$alloc*
.text*._ZN5alloc11collections5btree4node12slice_insert* .text*._ZN5alloc11collections5btree4node210Handle$LT$alloc*
.text*._ZN5alloc11collections5btree4node29BalancingContext$LT$K$C$V$GT$16bulk_steal_right*
.text*._ZN5alloc11collections5btree4node29BalancingContext$LT$K$C$V$GT$25merge_tracking_child_edge* .text*._ZN5alloc11collections5btree6append*
.text*._ZN5alloc11collections5btree6remove259_$LT$impl$u* .text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$4grow*
.text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$6retain* .text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$9wrap_copy*
.text*._ZN5alloc3str17join_generic_copy* .text*._ZN5alloc3str21_$LT$impl$u20$str$GT$7replace* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$10retain_mut*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$11extend_with* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$14extend_trusted*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$16extend_desugared* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$17extend_from_slice*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$5drain* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6remove* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6resize*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6retain* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$8dedup_by* .text*._ZN5alloc3vec16in_place_collect*
.text*._ZN5alloc3vec6splice* .text*._ZN5alloc3vec9into_iter* .text*._ZN5alloc4sync12Arc$LT$T$GT$19allocate_for_layout* .text*._ZN5alloc4sync16Arc$LT$T$C$A$GT$*
.text*._ZN5alloc5boxed22Box$LT$$u* .text*._ZN5alloc5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$6repeat* .text*._ZN5alloc5slice99_$LT$impl$u* .text*._ZN5alloc7raw_vec*
.text*._ZN5ropey4tree4node4Node18edit_chunk_at_char* .text*._ZN5which6finder* .text*._ZN61_$LT$$u* .text*._ZN63_$LT$A$u* .text*._ZN65_$LT$alloc..vec*
.text*._ZN67_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..clone..Clone$GT$5clone* .text*._ZN67_$LT$toml*
.text*._ZN6memchr6memmem13FinderBuilder25build_forward_with_ranker* .text*._ZN71_$LT$core..hash* .text*._ZN72_$LT$core* .text*._ZN74_$LT$std*
.text*._ZN75_$LT$$u* .text*._ZN76_$LT$std..sync..mpmc* .text*._ZN77_$LT$syntect..parsing..scope..Scope$u* .text*._ZN79_$LT$alloc* .text*._ZN79_$LT$hashbrown*
.text*._ZN7similar10algorithms13diff_deadline* .text*._ZN7similar10algorithms5myers13diff_deadline* .text*._ZN7similar10algorithms5myers7conquer*
.text*._ZN7similar6common21capture_diff_deadline* .text*._ZN81_$LT$alloc* .text*._ZN81_$LT$std..thread* .text*._ZN82_$LT$hashbrown*
.text*._ZN82_$LT$std..io..Lines$LT$B$GT$$u* .text*._ZN82_$LT$std..io..buffered..bufreader..BufReader$LT$R$GT$$u20$as$u20$std..io..Read$GT$11read_to_end*
.text*._ZN82_$LT$std..io..buffered..bufreader..BufReader$LT$R$GT$$u20$as$u20$std..io..Read$GT$8read_buf* .text*._ZN83_$LT$hashbrown* .text*._ZN86_$LT$alloc*
.text*._ZN87_$LT$I$u* .text*._ZN87_$LT$alloc* .text*._ZN87_$LT$bincode* .text*._ZN87_$LT$core* .text*._ZN87_$LT$tokio* .text*._ZN89_$LT$alloc*
.text*._ZN89_$LT$std..path* .text*._ZN8tempfile4util* .text*._ZN8warpdeck2ui5notes4Note* .text*._ZN8warpdeck2ui6canvas6Canvas7clipped*
.text*._ZN8warpdeck2ui6canvas6Canvas8on_click17h* .text*._ZN8warpdeck2ui7lattice* .text*._ZN8warpdeck3app6dialog6choice6Choice6answer*
.text*._ZN8warpdeck3app8commands6keymap6Keymap4hint* .text*._ZN8warpdeck4host11environment11Environment5which*
.text*._ZN8warpdeck4host11environment11Environment7command* .text*._ZN8warpdeck4text7storage7watcher* .text*._ZN8warpdeck5words7counted*
.text*._ZN8warpdeck7compile5build7request12BuildRequest* .text*._ZN8warpdeck7runtime4lane4Lane5queue* .text*._ZN8warpdeck8geometry4expr4Expr5visit*
.text*._ZN90_$LT$core* .text*._ZN90_$LT$regex_syntax*
.text*._ZN91_$LT$core..slice..iter..Iter$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$3any*
.text*._ZN91_$LT$toml..de..deserializer..table..TableMapAccess$u20$as$u20$serde_core..de..MapAccess$GT$13next_key_seed* .text*._ZN92_$LT$ExtendT$u*
.text*._ZN94_$LT$alloc..collections..vec_deque* .text*._ZN95_$LT$alloc*
.text*._ZN96_$LT$alloc..collections..btree..map..BTreeMap$LT$K$C$V$C$A$GT$$u20$as$u20$core..clone..Clone$GT$5clone13clone_subtree* .text*._ZN97_$LT$alloc..vec*
.text*._ZN97_$LT$toml..de..deserializer..value..ValueDeserializer$u20$as$u20$serde_core..de..Deserializer$GT$15deserialize_any*
.text*._ZN97_$LT$toml..de..deserializer..value..ValueDeserializer$u20$as$u20$serde_core..de..Deserializer$GT$18deserialize_struct*
.text*._ZN98_$LT$alloc..collections..btree* .text*._ZN98_$LT$alloc..vec* .text*._ZN98_$LT$core..iter* .text*._ZN99_$LT$alloc*
.text*._ZN9hashbrown11rustc_entry62_$LT$impl$u* .text*._ZN9hashbrown3map28HashMap$LT$K$C$V$C$S$C$A$GT$12contains_key*
.text*._ZN9hashbrown3map28HashMap$LT$K$C$V$C$S$C$A$GT$6insert* .text*._ZN9hashbrown3map28HashMap$LT$K$C$V$C$S$C$A$GT$7get_mut*
.text*._ZN9hashbrown3raw16RawIter$LT$T$GT$* .text*._ZN9hashbrown3raw21RawTable$LT$T$C$A$GT$14reserve_rehash17h*
    )
  }
} INSERT BEFORE .text;
