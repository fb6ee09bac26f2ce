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
.text*._ZN8bitflags8external* .text*._ZN8dirs_sys21target_unix_not_redox* .text*._ZN8postcard2de* .text*._ZN8warpdeck3cli4main17h* .text*._ZN8warpdeck3cli4open*
.text*._ZN8warpdeck4host11environment11Environment7current* .text*._ZN8warpdeck4main* .text*._ZN8warpdeck4text7storage7private11SpareFolder2of*
.text*._ZN8warpdeck7folders7Folders* .text*._ZN8warpdeck7runtime6server7process13start_session17h* .text*._ZN8warpdeck7session3tty*
.text*._ZN8warpdeck7session6client* .text*._ZN8warpdeck7session6decode* .text*._ZN8warpdeck7session8registry8sessions* .text*._ZN8warpdeck8settings10project_of*
.text*._ZN9crossterm* .text*17h004061* .text*17h027691* .text*17h04eb9e* .text*17h04f969* .text*17h05d43f* .text*17h0773be* .text*17h08c9c7* .text*17h08e5fc*
.text*17h0affea* .text*17h0e5af3* .text*17h0fa0bb* .text*17h10f672* .text*17h117ef7* .text*17h128e7c* .text*17h134cc6* .text*17h14466c* .text*17h173609*
.text*17h181636* .text*17h194bff* .text*17h198440* .text*17h1a8d4e* .text*17h1acc13* .text*17h1bf4da* .text*17h1e1158* .text*17h1e4905* .text*17h1edb2b*
.text*17h1fafc2* .text*17h2005db* .text*17h21e8a5* .text*17h23d947* .text*17h24d323* .text*17h253e9b* .text*17h25be96* .text*17h25d223* .text*17h260ede*
.text*17h26d92a* .text*17h2b2979* .text*17h2b5a4a* .text*17h2c1e89* .text*17h2c9634* .text*17h2cb172* .text*17h2cb858* .text*17h2db613* .text*17h2e6d5e*
.text*17h335ff5* .text*17h34926e* .text*17h353535* .text*17h357928* .text*17h35b0bd* .text*17h35b80a* .text*17h3660c6* .text*17h378051* .text*17h37cac9*
.text*17h394b31* .text*17h3ab1ca* .text*17h3c1977* .text*17h3ca300* .text*17h3e834e* .text*17h41cefb* .text*17h42f33a* .text*17h4304a0* .text*17h437ddb*
.text*17h446b84* .text*17h44cf37* .text*17h46850f* .text*17h47fd91* .text*17h49897d* .text*17h4b4330* .text*17h4d6db2* .text*17h4d9f29* .text*17h4db650*
.text*17h505cdc* .text*17h52e2db* .text*17h543805* .text*17h54f90f* .text*17h551703* .text*17h55ba95* .text*17h56817c* .text*17h580d8e* .text*17h58ceda*
.text*17h5988e6* .text*17h5d3708* .text*17h5d385e* .text*17h5e2a3e* .text*17h5f0aa5* .text*17h5f42e7* .text*17h6032ea* .text*17h60c4e8* .text*17h610a38*
.text*17h633073* .text*17h645e62* .text*17h653820* .text*17h66f144* .text*17h6716bf* .text*17h672333* .text*17h67f21d* .text*17h681229* .text*17h689053*
.text*17h6a3728* .text*17h6aa647* .text*17h6bfed2* .text*17h6c109c* .text*17h6c80ab* .text*17h70f240* .text*17h732b5f* .text*17h73dcd4* .text*17h75e8c6*
.text*17h77d45c* .text*17h77f80e* .text*17h78c252* .text*17h79e027* .text*17h7a80c0* .text*17h7a8991* .text*17h7af658* .text*17h7cd8e8* .text*17h7df888*
.text*17h7e2fef* .text*17h80df6a* .text*17h814edf* .text*17h82bfb2* .text*17h82e637* .text*17h83389d* .text*17h83c837* .text*17h844d00* .text*17h845419*
.text*17h87ec44* .text*17h893eb0* .text*17h89bfac* .text*17h8bb7fb* .text*17h8be398* .text*17h8c2d9e* .text*17h8d2a71* .text*17h8dd903* .text*17h90517c*
.text*17h915b34* .text*17h920962* .text*17h964305* .text*17h967912* .text*17h97bf02* .text*17h983228* .text*17h98680d* .text*17h9a16f2* .text*17h9b9de1*
.text*17h9c37f6* .text*17h9e52df* .text*17h9eb0c2* .text*17h9ebab9* .text*17ha1f7dc* .text*17ha2f22d* .text*17ha38e4c* .text*17ha40507* .text*17ha4d183*
.text*17ha5bfb6* .text*17ha5e6a5* .text*17ha60903* .text*17ha78fa8* .text*17haa3464* .text*17haa75da* .text*17hab3d04* .text*17hab8765* .text*17hade3b7*
.text*17hae793e* .text*17haedbc5* .text*17hb2beb5* .text*17hb4ff25* .text*17hb55d1a* .text*17hb5b8bf* .text*17hb75582* .text*17hb92a14* .text*17hbe6a88*
.text*17hbe8b4d* .text*17hbf7567* .text*17hc482a5* .text*17hc508f5* .text*17hc8f301* .text*17hc9c069* .text*17hca5cdb* .text*17hcc3a5f* .text*17hd04295*
.text*17hd19d33* .text*17hd2db23* .text*17hd5ee5e* .text*17hd5f1c4* .text*17hd7424d* .text*17hdecce4* .text*17hdfac90* .text*17he09d75* .text*17he0e5c7*
.text*17he213b7* .text*17he3aaa5* .text*17he51d14* .text*17he5b2fd* .text*17he7846c* .text*17he7b6ab* .text*17he7ceb2* .text*17he81d1d* .text*17he8fe56*
.text*17he9129d* .text*17he966fc* .text*17he9e1f8* .text*17hea3b53* .text*17heb207d* .text*17heb58f6* .text*17hebed9e* .text*17hecb773* .text*17heddf04*
.text*17hefe215* .text*17hf320ca* .text*17hf4e6ce* .text*17hf6e22a* .text*17hf72103* .text*17hf83bed* .text*17hfab829* .text*17hfc3023* .text*17hfc7868*
.text*17hfd7c75* .text*17hfe0b4b*
    )
    /* Typing */
    *(
.text*._ZN100_$LT$unicode_segmentation* .text*._ZN102_$LT$ratatui_core*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info* .text*._ZN105_$LT$syntect*
.text*._ZN106_$LT$regex_automata..meta..strategy..ReverseSuffix$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info*
.text*._ZN106_$LT$regex_automata..meta..strategy..ReverseSuffix$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots*
.text*._ZN107_$LT$warpdeck..app*
.text*._ZN108_$LT$regex_automata..meta..strategy..ReverseAnchored$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info*
.text*._ZN109_$LT$regex_automata* .text*._ZN109_$LT$tokio* .text*._ZN10serde_core3ser5impls78_$LT$impl$u* .text*._ZN111_$LT$regex_automata*
.text*._ZN11fancy_regex2vm* .text*._ZN11fancy_regex5Regex17captures_from_pos* .text*._ZN11fancy_regex8Captures* .text*._ZN11str_indices*
.text*._ZN122_$LT$regex_automata..util..prefilter..aho_corasick..AhoCorasick$u20$as$u20$regex_automata..util..prefilter..PrefilterI$GT$4find*
.text*._ZN12aho_corasick11ahocorasick11AhoCorasick* .text*._ZN12aho_corasick11ahocorasick28enforce_anchored_consistency*
.text*._ZN12aho_corasick6packed3api8Searcher12find_in_slow* .text*._ZN12aho_corasick6packed9rabinkarp* .text*._ZN12notify_types5event5Event*
.text*._ZN12ratatui_core* .text*._ZN12regex_syntax21try_is_word_character*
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
.text*._ZN4core3ptr100drop_in_place$LT$std..sync..poison..mutex..MutexGuard$LT$tokio* .text*._ZN4core3ptr117drop_in_place$LT$alloc..vec..Vec$LT$core*
.text*._ZN4core3ptr149drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$$LP$warpdeck* .text*._ZN4core3ptr170drop_in_place$LT$core..iter*
.text*._ZN4core3ptr220drop_in_place$LT$core* .text*._ZN4core3ptr276drop_in_place$LT$$LP$warpdeck* .text*._ZN4core3ptr44drop_in_place$LT$ropey*
.text*._ZN4core3ptr48drop_in_place$LT$warpdeck..ui..canvas* .text*._ZN4core3ptr498drop_in_place$LT$$LP$tokio* .text*._ZN4core3ptr49drop_in_place$LT$alloc..vec*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..layout* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app..signal*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..runtime..host* .text*._ZN4core3ptr50drop_in_place$LT$warpdeck..text*
.text*._ZN4core3ptr52drop_in_place$LT$warpdeck..text..highlight* .text*._ZN4core3ptr54drop_in_place$LT$$u5b$core*
.text*._ZN4core3ptr57drop_in_place$LT$$u5b$notify_types* .text*._ZN4core3ptr57drop_in_place$LT$syntect..parsing..parser..ParseState$GT$*
.text*._ZN4core3ptr58drop_in_place$LT$warpdeck..session* .text*._ZN4core3ptr59drop_in_place$LT$warpdeck..app..buffers*
.text*._ZN4core3ptr61drop_in_place$LT$regex_automata..util..captures* .text*._ZN4core3ptr67drop_in_place$LT$syntect..parsing..syntax_definition*
.text*._ZN4core3ptr67drop_in_place$LT$warpdeck..app..editor* .text*._ZN4core3ptr70drop_in_place$LT$core..option..Option$LT$tokio*
.text*._ZN4core3ptr72drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..ui..notes* .text*._ZN4core3ptr75drop_in_place$LT$tokio..runtime..scheduler*
.text*._ZN4core3ptr80drop_in_place$LT$alloc..vec..into_iter* .text*._ZN4core3ptr81drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$warpdeck*
.text*._ZN4core3ptr88drop_in_place$LT$alloc..collections* .text*._ZN4core3ptr99drop_in_place$LT$alloc..collections* .text*._ZN4core3str6traits*
.text*._ZN4core4iter8adapters5chain* .text*._ZN4itoa19slice_buffer_to_str* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$8truncate*
.text*._ZN5alloc4sync17Weak$LT$T$C$A$GT$* .text*._ZN5alloc7raw_vec19RawVec$LT$T$C$A$GT$* .text*._ZN5ropey4iter5Bytes*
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
.text*._ZN5ropey9str_utils* .text*._ZN5tokio4sync4task* .text*._ZN5tokio4sync6notify15NotifiedProject* .text*._ZN5tokio4sync6notify18AtomicNotification*
.text*._ZN5tokio4sync6notify6Notify8notified* .text*._ZN5tokio4task4coop* .text*._ZN5tokio4time* .text*._ZN5tokio4util* .text*._ZN5tokio6macros*
.text*._ZN5tokio6signal11make_future* .text*._ZN5tokio6signal8RxFuture* .text*._ZN5tokio7runtime2io12registration12Registration10poll_ready*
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
.text*._ZN8smallvec17SmallVec$LT$A$GT$11try_reserve* .text*._ZN8tempfile4file12create_named* .text*._ZN8tempfile4file3imp8platform7persist*
.text*._ZN8tempfile4util7tmpname* .text*._ZN8tempfile7Builder11tempfile_in* .text*._ZN8tempfile7Builder3new*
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
.text*._ZN8warpdeck2ui9draw_pane* .text*._ZN8warpdeck3app11preparation11Preparation6signal* .text*._ZN8warpdeck3app4grid5scene5Scene9row_width*
.text*._ZN8warpdeck3app5debug8Debugger* .text*._ZN8warpdeck3app5files5shown* .text*._ZN8warpdeck3app5files7outside14question_title*
.text*._ZN8warpdeck3app5files7outside45_$LT$impl$u20$warpdeck..app..files..Files$GT$5watch*
.text*._ZN8warpdeck3app5files8drafting45_$LT$impl$u20$warpdeck..app..files..Files$GT$12write_drafts*
.text*._ZN8warpdeck3app5files8drafting45_$LT$impl$u20$warpdeck..app..files..Files$GT$15schedule_drafts*
.text*._ZN8warpdeck3app5files8drafting45_$LT$impl$u20$warpdeck..app..files..Files$GT$19holds_unstored_text* .text*._ZN8warpdeck3app5files8drafting46_$LT$impl$u*
.text*._ZN8warpdeck3app5shell3gdb* .text*._ZN8warpdeck3app5state5State12working_keys* .text*._ZN8warpdeck3app5state5State6update*
.text*._ZN8warpdeck3app5state7resolve* .text*._ZN8warpdeck3app5state9Announced* .text*._ZN8warpdeck3app5sweep7Sweeper7advance*
.text*._ZN8warpdeck3app5trace5Trace* .text*._ZN8warpdeck3app5trace7running45_$LT$impl$u20$warpdeck..app..trace..Trace$GT$7advance*
.text*._ZN8warpdeck3app6dialog7pending14PendingDialogs3has* .text*._ZN8warpdeck3app6editor10completion11Completions7refresh*
.text*._ZN8warpdeck3app6editor12cursor_count* .text*._ZN8warpdeck3app6editor3vim7VimKeys7matches* .text*._ZN8warpdeck3app6editor4pace4Pace8note_key*
.text*._ZN8warpdeck3app6editor5popup47_$LT$impl$u* .text*._ZN8warpdeck3app6editor6Editor13reveal_cursor* .text*._ZN8warpdeck3app6editor6Editor8catch_up*
.text*._ZN8warpdeck3app6editor7regions* .text*._ZN8warpdeck3app6launch9capturing9Capturing7advance* .text*._ZN8warpdeck3app6layout5slots*
.text*._ZN8warpdeck3app6layout6Layout11fits_beside* .text*._ZN8warpdeck3app6layout6Layout9is_wanted* .text*._ZN8warpdeck3app6layout6Layout9set_empty*
.text*._ZN8warpdeck3app6output3job47_$LT$impl$u20$warpdeck..app..output..Output$GT$11queue_state*
.text*._ZN8warpdeck3app6output3run47_$LT$impl$u20$warpdeck..app..output..Output$GT$7advance* .text*._ZN8warpdeck3app6output6Output13how_to_answer*
.text*._ZN8warpdeck3app7buffers6Buffer4name* .text*._ZN8warpdeck3app7buffers6Buffer6cursor* .text*._ZN8warpdeck3app7buffers6splits6Splits5areas*
.text*._ZN8warpdeck3app7buffers6splits6Splits5edges*
.text*._ZN8warpdeck3app7buffers7staging48_$LT$impl$u20$warpdeck..app..buffers..Buffer$GT$17has_unsaved_edits* .text*._ZN8warpdeck3app7compare8Comparer7advance*
.text*._ZN8warpdeck3app7context7Context5after* .text*._ZN8warpdeck3app7present7Present3lit* .text*._ZN8warpdeck3app7profile8Profiler7advance*
.text*._ZN8warpdeck3app7running53_$LT$impl$u20$warpdeck..app..workspace..Workspace$GT$13launch_to_run* .text*._ZN8warpdeck3app8Features*
.text*._ZN8warpdeck3app8commands3key* .text*._ZN8warpdeck3app8commands40_$LT$impl$u* .text*._ZN8warpdeck3app8commands6keymap5spell*
.text*._ZN8warpdeck3app8commands6keymap6Keymap11usable_ways* .text*._ZN8warpdeck3app8commands6keymap6Keymap13continuations*
.text*._ZN8warpdeck3app8commands6keymap6Keymap6leader* .text*._ZN8warpdeck3app8commands8sequence13Trie$LT$T$GT$5after*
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
.text*._ZN8warpdeck4text7columns6Glyphs9seek_cell* .text*._ZN8warpdeck4text7cursors* .text*._ZN8warpdeck4text7storage6drafts6Drafts5write*
.text*._ZN8warpdeck4text7storage6drafts6Drafts6header* .text*._ZN8warpdeck4text7storage7private11SpareFolder6remove*
.text*._ZN8warpdeck4text8brackets52_$LT$impl$u* .text*._ZN8warpdeck4text8document8Document11annotations*
.text*._ZN8warpdeck4text8document8Document11change_from* .text*._ZN8warpdeck4text8document8Document4line* .text*._ZN8warpdeck4text8document8Document4make*
.text*._ZN8warpdeck4text8language* .text*._ZN8warpdeck4text8position8Position* .text*._ZN8warpdeck4text9highlight11Highlighter*
.text*._ZN8warpdeck4text9highlight7grammar7Grammar5parse* .text*._ZN8warpdeck4text9highlight8Grammars9highlight* .text*._ZN8warpdeck6launch14is_launch_file*
.text*._ZN8warpdeck7compile5build7sources9is_source* .text*._ZN8warpdeck7runtime4lane6Shared* .text*._ZN8warpdeck7runtime4link4Link4send*
.text*._ZN8warpdeck7runtime6server6Server* .text*._ZN8warpdeck7runtime6server7process13start_session* .text*._ZN8warpdeck7runtime6timers*
.text*._ZN8warpdeck7runtime6viewer6Viewer4draw* .text*._ZN8warpdeck7runtime6viewer6Viewer6events* .text*._ZN8warpdeck7runtime7workers7Workers7perform*
.text*._ZN8warpdeck7runtime8arrivals5Inlet* .text*._ZN8warpdeck7session6screen* .text*._ZN8warpdeck7session8protocol6decode*
.text*._ZN8warpdeck8geometry4expr4eval7Context7uniform* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator3fit*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator4term* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator6binary*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator7convert* .text*._ZN8warpdeck8geometry4expr4show6Writer* .text*._ZN8warpdeck8geometry4expr5value8BinaryOp*
.text*._ZN8warpdeck8geometry4expr6affine6Affine6bounds* .text*._ZN8warpdeck8geometry5shape4Dim35label* .text*._ZN8warpdeck8geometry6launch*
.text*._ZN8warpdeck8geometry6layout11ArrayLayout2of* .text*._ZN8warpdeck8geometry6layout5terms3Sum3add* .text*._ZN8warpdeck8geometry9occupancy*
.text*._ZN8warpdeck8geometry9ownership5patch* .text*._ZN8warpdeck8geometry9ownership9Ownership7element*
.text*._ZN8warpdeck8geometry9ownership9Ownership7threads* .text*._ZN8warpdeck8geometry9ownership9Ownership9of_thread* .text*._ZN90_$LT$warpdeck..text*
.text*._ZN92_$LT$$RF$mio* .text*._ZN92_$LT$alloc* .text*._ZN92_$LT$syntect..easy* .text*._ZN92_$LT$tokio* .text*._ZN94_$LT$ropey*
.text*._ZN94_$LT$tokio..sync..mpsc..unbounded..Semaphore$u20$as$u20$tokio..sync..mpsc..chan..Semaphore$GT$10add_permit*
.text*._ZN95_$LT$warpdeck..runtime..workers..files* .text*._ZN96_$LT$nix* .text*._ZN96_$LT$tokio* .text*._ZN97_$LT$ratatui_core*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$11search_half*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots* .text*._ZN97_$LT$ropey*
.text*._ZN99_$LT$tokio..time..instant..Instant$u20$as$u20$core..ops..arith..Add$LT$core* .text*17h000b46* .text*17h0358e8* .text*17h039d97* .text*17h04ea48*
.text*17h07b4f0* .text*17h07bc43* .text*17h0917ca* .text*17h091f01* .text*17h0a46c4* .text*17h0a7643* .text*17h0bcbad* .text*17h0c8f7d* .text*17h0d1442*
.text*17h0d3f95* .text*17h0e8075* .text*17h109001* .text*17h10d830* .text*17h118b06* .text*17h11cd9e* .text*17h129b83* .text*17h13e37f* .text*17h148299*
.text*17h15d8ae* .text*17h16db0b* .text*17h16faee* .text*17h17768d* .text*17h17bd91* .text*17h1885f3* .text*17h18d26c* .text*17h193166* .text*17h19574a*
.text*17h19c661* .text*17h1a1ad5* .text*17h1a706f* .text*17h1abd73* .text*17h1ac335* .text*17h1ad446* .text*17h206467* .text*17h259e77* .text*17h26de73*
.text*17h293760* .text*17h2abedb* .text*17h2ac8f7* .text*17h2ca796* .text*17h2cb23c* .text*17h2d3b49* .text*17h2d4ac6* .text*17h2e1bfa* .text*17h2f74d5*
.text*17h2fef45* .text*17h333a11* .text*17h3400ec* .text*17h347193* .text*17h36c8a9* .text*17h388f41* .text*17h3938f6* .text*17h3aa908* .text*17h3ab5b3*
.text*17h3b2502* .text*17h3b2aad* .text*17h3d1159* .text*17h40ab3e* .text*17h415b94* .text*17h41a8f6* .text*17h4292c0* .text*17h433c5f* .text*17h438eb9*
.text*17h43dfe2* .text*17h454a34* .text*17h455947* .text*17h46f4be* .text*17h472094* .text*17h474e10* .text*17h479c4f* .text*17h47bae1* .text*17h47c23c*
.text*17h48ce53* .text*17h4aeeb3* .text*17h4dfac9* .text*17h4f406b* .text*17h5000e4* .text*17h50307b* .text*17h51836f* .text*17h5297f7* .text*17h531dd9*
.text*17h53f2ef* .text*17h5407f3* .text*17h5423ec* .text*17h5524eb* .text*17h5559e4* .text*17h559c37* .text*17h565332* .text*17h5734d7* .text*17h580d76*
.text*17h58d60d* .text*17h593708* .text*17h595fce* .text*17h5a354c* .text*17h5b9304* .text*17h5d6d60* .text*17h5ee2f4* .text*17h5f07aa* .text*17h5f73f8*
.text*17h603c66* .text*17h61609b* .text*17h61806b* .text*17h61fc34* .text*17h65273d* .text*17h654e88* .text*17h671954* .text*17h67d70a* .text*17h681a7f*
.text*17h689c21* .text*17h68eec2* .text*17h69400c* .text*17h6a716f* .text*17h6ac72b* .text*17h6b67a1* .text*17h6c4f7e* .text*17h6c6849* .text*17h6eafe1*
.text*17h6f3877* .text*17h6f4268* .text*17h6f8101* .text*17h700eeb* .text*17h71aa9a* .text*17h71e274* .text*17h72151b* .text*17h728da2* .text*17h72e084*
.text*17h74c2c6* .text*17h7603d2* .text*17h7668ae* .text*17h76c55e* .text*17h7708bd* .text*17h777d81* .text*17h788e86* .text*17h7923bc* .text*17h79ecec*
.text*17h7a8392* .text*17h7cd883* .text*17h7d0b29* .text*17h7d5cc2* .text*17h7e9307* .text*17h7f4e0d* .text*17h7fa164* .text*17h81296d* .text*17h820add*
.text*17h821c4b* .text*17h8243b0* .text*17h83fe3f* .text*17h844a1c* .text*17h850309* .text*17h85ae9e* .text*17h85b43a* .text*17h866f1a* .text*17h8695d3*
.text*17h870b0d* .text*17h873f96* .text*17h899733* .text*17h899b3c* .text*17h89c3af* .text*17h8a3263* .text*17h8ae357* .text*17h8bac2a* .text*17h8be829*
.text*17h8c126f* .text*17h8c5569* .text*17h8cc2eb* .text*17h8cf06a* .text*17h8d956d* .text*17h8d980a* .text*17h8fcb1c* .text*17h9176d7* .text*17h9398d4*
.text*17h951d3d* .text*17h969cad* .text*17h96a672* .text*17h97ddc9* .text*17h97ed9a* .text*17h9a2d67* .text*17h9b2661* .text*17h9d6f84* .text*17h9d9342*
.text*17h9d9cba* .text*17h9ddd0d* .text*17h9f7224* .text*17h9fd6ba* .text*17ha284e0* .text*17ha3348d* .text*17ha3acf9* .text*17ha429ac* .text*17ha43d1b*
.text*17ha62917* .text*17ha66c80* .text*17ha6860b* .text*17ha699ba* .text*17ha6a653* .text*17ha7ff02* .text*17ha8dfee* .text*17haa42a8* .text*17hab1db8*
.text*17hab3fa4* .text*17habb536* .text*17hac036c* .text*17haca564* .text*17had4911* .text*17haf46d3* .text*17haf5ac0* .text*17hafa49c* .text*17hb143b5*
.text*17hb15f58* .text*17hb1eb0d* .text*17hb4f2f5* .text*17hb580cd* .text*17hb5d78d* .text*17hb60ad4* .text*17hb638ee* .text*17hb76375* .text*17hba9a14*
.text*17hba9ecb* .text*17hbb9fb9* .text*17hbdecbb* .text*17hbe0bb3* .text*17hbfe1d1* .text*17hbfe900* .text*17hc03c16* .text*17hc29bec* .text*17hc32fd8*
.text*17hc38029* .text*17hc3cf78* .text*17hc527d2* .text*17hc5cae8* .text*17hc6f29a* .text*17hc8bc7d* .text*17hcaba22* .text*17hcb49aa* .text*17hcc0837*
.text*17hcc3522* .text*17hcd016d* .text*17hcd9a92* .text*17hcdb576* .text*17hcedcd9* .text*17hcf65b1* .text*17hd03ff3* .text*17hd0449e* .text*17hd046f0*
.text*17hd1dbd1* .text*17hd252d1* .text*17hd4d862* .text*17hd503e7* .text*17hd5eeca* .text*17hd6f321* .text*17hd83a67* .text*17hd8820c* .text*17hd8970a*
.text*17hd9c83d* .text*17hd9fa4b* .text*17hd9fdba* .text*17hda8e69* .text*17hdb60ab* .text*17hdbadac* .text*17hddeecd* .text*17hdeb6d2* .text*17hdf1ab4*
.text*17he0729a* .text*17he1e68d* .text*17he4a0ce* .text*17he55aa5* .text*17he56239* .text*17he7cc80* .text*17he8aa5a* .text*17he8ba47* .text*17heb4c20*
.text*17hecbdda* .text*17hee6a12* .text*17hf0ef8b* .text*17hf1c10d* .text*17hf34b18* .text*17hf35409* .text*17hf386a9* .text*17hf39c58* .text*17hf49fc4*
.text*17hf63177* .text*17hf6b2c9* .text*17hf6e24d* .text*17hf6f68a* .text*17hf7e64f* .text*17hf80150* .text*17hf8f4b9* .text*17hf93a37* .text*17hf9800b*
.text*17hfbc1b4* .text*17hfce14c* .text*17hfd1d3d* .text*17hfdd9fc*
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
.text*._ZN10libloading4util* .text*._ZN10serde_json4read9SliceRead17position_of_index* .text*._ZN10serde_json5error5Error6syntax* .text*._ZN111_$LT$mio*
.text*._ZN112_$LT$alloc..collections* .text*._ZN112_$LT$mio*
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
.text*._ZN3std3sys12thread_local6native4lazy20Storage$LT$T$C$D$GT$* .text*._ZN3std4sync4mpmc4list13Slot$LT$T$GT$*
.text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$10start_recv* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$10start_send*
.text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4read* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4recv28_$u*
.text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4send* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$8try_recv* .text*._ZN3std4sync4mpmc7channel*
.text*._ZN3std6thread7builder* .text*._ZN4core3ptr102drop_in_place$LT$alloc..vec..Vec$LT$alloc..sync*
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
.text*._ZN4core3ptr125drop_in_place$LT$core..result..Result$LT$std* .text*._ZN4core3ptr129drop_in_place$LT$$LT$regex_automata*
.text*._ZN4core3ptr144drop_in_place$LT$alloc..vec..into_iter* .text*._ZN4core3ptr145drop_in_place$LT$std*
.text*._ZN4core3ptr158drop_in_place$LT$alloc..vec..Vec$LT$std*
.text*._ZN4core3ptr159drop_in_place$LT$core..iter..adapters..flatten..Flatten$LT$core..iter..adapters..flatten..Flatten$LT$core..result*
.text*._ZN4core3ptr159drop_in_place$LT$std..sync* .text*._ZN4core3ptr163drop_in_place$LT$alloc*
.text*._ZN4core3ptr179drop_in_place$LT$core..result..Result$LT$core..result* .text*._ZN4core3ptr184drop_in_place$LT$alloc..boxed*
.text*._ZN4core3ptr196drop_in_place$LT$hashbrown* .text*._ZN4core3ptr217drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr25swap_nonoverlapping_bytes* .text*._ZN4core3ptr303drop_in_place$LT$$u* .text*._ZN4core3ptr316drop_in_place$LT$alloc*
.text*._ZN4core3ptr346drop_in_place$LT$core* .text*._ZN4core3ptr36drop_in_place$LT$bit_set* .text*._ZN4core3ptr38drop_in_place$LT$fancy_regex*
.text*._ZN4core3ptr41drop_in_place$LT$plist* .text*._ZN4core3ptr42drop_in_place$LT$warpdeck* .text*._ZN4core3ptr42drop_in_place$LT$yaml_rust*
.text*._ZN4core3ptr43drop_in_place$LT$regex_syntax..hir* .text*._ZN4core3ptr45drop_in_place$LT$libloading* .text*._ZN4core3ptr45drop_in_place$LT$regex_syntax*
.text*._ZN4core3ptr46drop_in_place$LT$alloc* .text*._ZN4core3ptr47drop_in_place$LT$regex_syntax..hir* .text*._ZN4core3ptr48drop_in_place$LT$$u5b$fancy_regex*
.text*._ZN4core3ptr48drop_in_place$LT$alloc..vec..Vec$LT$bool$GT$$GT$* .text*._ZN4core3ptr49drop_in_place$LT$regex_syntax*
.text*._ZN4core3ptr50drop_in_place$LT$regex_syntax* .text*._ZN4core3ptr50drop_in_place$LT$yaml_rust..scanner..TokenType$GT$*
.text*._ZN4core3ptr51drop_in_place$LT$syntect* .text*._ZN4core3ptr51drop_in_place$LT$warpdeck..geometry* .text*._ZN4core3ptr52drop_in_place$LT$$u5b$yaml_rust*
.text*._ZN4core3ptr52drop_in_place$LT$regex_syntax..hir* .text*._ZN4core3ptr53drop_in_place$LT$$u* .text*._ZN4core3ptr53drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr53drop_in_place$LT$tokio..runtime..builder* .text*._ZN4core3ptr54drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr54drop_in_place$LT$warpdeck..text..vim..state..Input$GT$* .text*._ZN4core3ptr54drop_in_place$LT$warpdeck..theme*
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
.text*._ZN4core3ptr60drop_in_place$LT$warpdeck..cxx* .text*._ZN4core3ptr61drop_in_place$LT$$u5b$regex_syntax*
.text*._ZN4core3ptr61drop_in_place$LT$alloc..vec..Vec$LT$fancy_regex* .text*._ZN4core3ptr61drop_in_place$LT$warpdeck..geometry..source*
.text*._ZN4core3ptr62drop_in_place$LT$$u5b$regex_syntax* .text*._ZN4core3ptr62drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr62drop_in_place$LT$warpdeck..text..highlight* .text*._ZN4core3ptr63drop_in_place$LT$aho_corasick..packed*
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
.text*._ZN4core3ptr75drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax* .text*._ZN4core3ptr75drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..text*
.text*._ZN4core3ptr75drop_in_place$LT$warpdeck..host* .text*._ZN4core3ptr76drop_in_place$LT$$u5b$regex_automata*
.text*._ZN4core3ptr76drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..settings* .text*._ZN4core3ptr76drop_in_place$LT$yaml_rust*
.text*._ZN4core3ptr77drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax* .text*._ZN4core3ptr77drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr78drop_in_place$LT$$u* .text*._ZN4core3ptr78drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..geometry..launch..Access$GT$$GT$*
.text*._ZN4core3ptr78drop_in_place$LT$yaml_rust* .text*._ZN4core3ptr79drop_in_place$LT$aho_corasick*
.text*._ZN4core3ptr79drop_in_place$LT$alloc..vec..Vec$LT$regex_syntax* .text*._ZN4core3ptr79drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr80drop_in_place$LT$$u5b$regex_automata* .text*._ZN4core3ptr80drop_in_place$LT$alloc..vec..Vec$LT$syntect*
.text*._ZN4core3ptr81drop_in_place$LT$alloc..vec..Vec$LT$$LP$yaml_rust* .text*._ZN4core3ptr81drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr82drop_in_place$LT$alloc..vec..drain* .text*._ZN4core3ptr83drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick*
.text*._ZN4core3ptr83drop_in_place$LT$core..option..Option$LT$warpdeck..text* .text*._ZN4core3ptr84drop_in_place$LT$$u5b$syntect*
.text*._ZN4core3ptr84drop_in_place$LT$alloc..vec..Vec$LT$$LP$i* .text*._ZN4core3ptr84drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..geometry*
.text*._ZN4core3ptr85drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr86drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr88drop_in_place$LT$alloc..vec..Vec$LT$syntect* .text*._ZN4core3ptr89drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr89drop_in_place$LT$core..option..Option$LT$tokio* .text*._ZN4core3ptr90drop_in_place$LT$aho_corasick*
.text*._ZN4core3ptr92drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr92drop_in_place$LT$alloc..vec..into_iter*
.text*._ZN4core3ptr93drop_in_place$LT$$u5b$core* .text*._ZN4core3ptr93drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr94drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3ptr94drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr95drop_in_place$LT$linked_hash_map* .text*._ZN4core3ptr96drop_in_place$LT$alloc..vec..Vec$LT$regex_automata*
.text*._ZN4core3ptr98drop_in_place$LT$alloc..vec..Vec$LT$alloc* .text*._ZN4core3ptr98drop_in_place$LT$core..cell* .text*._ZN4core3ptr98drop_in_place$LT$flate*
.text*._ZN4core3str21_$LT$impl$u20$str$GT$11starts_with* .text*._ZN4core3str4iter22SplitInternal$LT$P$GT$4next*
.text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$11starts_with* .text*._ZN4toml2de12deserializer12Deserializer13into_table_de*
.text*._ZN4toml2de12deserializer5table* .text*._ZN4toml2de6parser14parse_document* .text*._ZN4toml2de6parser7detable* .text*._ZN4toml2de6parser8document5State*
.text*._ZN4toml3ser* .text*._ZN4toml5table* .text*._ZN4toml5value15MapDeserializer* .text*._ZN52_$LT$Q$u* .text*._ZN56_$LT$$BP$const$u*
.text*._ZN58_$LT$fancy_regex..Expr$u* .text*._ZN58_$LT$flate* .text*._ZN58_$LT$yaml_rust* .text*._ZN59_$LT$char$u*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$12remove_entry* .text*._ZN5alloc11collections5btree4node125NodeRef$LT$alloc*
.text*._ZN5alloc11collections5btree6search* .text*._ZN5alloc11collections5btree8navigate*
.text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$13push_back_mut* .text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$4swap*
.text*._ZN5alloc2rc15Rc$LT$T$C$A$GT$* .text*._ZN5alloc3vec126_$LT$impl$u* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$13shrink_to_fit*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$16into_boxed_slice* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$17extend_from_slice*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6insert* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$7reserve* .text*._ZN5alloc3vec9from_elem*
.text*._ZN5alloc4sync16Arc$LT$T$C$A$GT$9downgrade* .text*._ZN5alloc5boxed16Box$LT$T$C$A$GT$* .text*._ZN5plist6stream10xml_reader20ReaderState$LT$R$GT$*
.text*._ZN5ropey12rope_builder* .text*._ZN5ropey4crlf* .text*._ZN5ropey4iter5Lines9prev_impl* .text*._ZN5ropey4tree13node_children12NodeChildren10push_split*
.text*._ZN5ropey4tree13node_children12NodeChildren4push* .text*._ZN5ropey4tree13node_children12NodeChildren6remove*
.text*._ZN5ropey4tree13node_children12NodeChildren9split_off* .text*._ZN5ropey4tree4node4Node13fix_tree_seam* .text*._ZN5ropey4tree4node4Node13zip_fix_right*
.text*._ZN5ropey4tree9node_text8NodeText8from_str* .text*._ZN5tokio* .text*._ZN60_$LT$flate* .text*._ZN61_$LT$regex_syntax..hir..Hir$u*
.text*._ZN62_$LT$yaml_rust* .text*._ZN63_$LT$once_cell* .text*._ZN64_$LT$regex_syntax* .text*._ZN65_$LT$notify* .text*._ZN67_$LT$$RF$A$u*
.text*._ZN67_$LT$notify* .text*._ZN68_$LT$alloc..sync..Arc$LT$T$GT$$u* .text*._ZN68_$LT$fancy_regex* .text*._ZN69_$LT$aho_corasick..dfa*
.text*._ZN69_$LT$core..pin* .text*._ZN69_$LT$regex_syntax..ast..ClassSet$u* .text*._ZN69_$LT$smallvec* .text*._ZN69_$LT$warpdeck..geometry*
.text*._ZN6blake321compress_subtree_wide* .text*._ZN6blake325compress_parents_parallel* .text*._ZN6blake331compress_subtree_to_parent_node*
.text*._ZN6blake34avx* .text*._ZN6blake36Output* .text*._ZN6flate* .text*._ZN6memchr4arch3all9rabinkarp* .text*._ZN6memchr4arch6x*
.text*._ZN6memchr6memmem13FinderBuilder3new* .text*._ZN6notify7inotify14INotifyWatcher* .text*._ZN6notify7inotify9EventLoop16add_single_watch*
.text*._ZN6notify7inotify9EventLoop9add_watch* .text*._ZN70_$LT$alloc..vec* .text*._ZN70_$LT$mio*
.text*._ZN70_$LT$serde_json..read..SliceRead$u20$as$u20$serde_json..read..Read$GT$13peek_position* .text*._ZN70_$LT$tokio*
.text*._ZN70_$LT$warpdeck..geometry..shape..Dim* .text*._ZN71_$LT$mio..net..udp..UdpSocket$u20$as$u20$mio..event..source..Source$GT$8register*
.text*._ZN71_$LT$quick_xml* .text*._ZN71_$LT$std* .text*._ZN71_$LT$tokio* .text*._ZN72_$LT$alloc..sync* .text*._ZN72_$LT$mio* .text*._ZN72_$LT$quick_xml*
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
.text*._ZN81_$LT$tokio..runtime* .text*._ZN82_$LT$mio* .text*._ZN82_$LT$serde_core* .text*._ZN82_$LT$syntect..parsing..scope*
.text*._ZN82_$LT$warpdeck..app..commands* .text*._ZN82_$LT$warpdeck..geometry..source..reader* .text*._ZN83_$LT$mio* .text*._ZN83_$LT$warpdeck..settings*
.text*._ZN84_$LT$core* .text*._ZN84_$LT$miniz_oxide* .text*._ZN84_$LT$mio* .text*._ZN84_$LT$toml_parser* .text*._ZN85_$LT$mio* .text*._ZN86_$LT$miniz_oxide*
.text*._ZN86_$LT$tokio..runtime..task* .text*._ZN86_$LT$yaml_rust* .text*._ZN87_$LT$regex_syntax* .text*._ZN87_$LT$tokio..sync*
.text*._ZN87_$LT$warpdeck..app..workbench..Workbench$u20$as$u20$warpdeck..app..feature..Feature$GT$5event*
.text*._ZN88_$LT$serde_json..ser..Compound$LT$W$C$F$GT$$u20$as$u20$serde_core..ser..SerializeMap$GT$3end* .text*._ZN88_$LT$warpdeck..geometry*
.text*._ZN89_$LT$linked_hash_map* .text*._ZN89_$LT$plist* .text*._ZN89_$LT$warpdeck..runtime* .text*._ZN8arrayvec* .text*._ZN8fastrand10global_rng*
.text*._ZN8simdutf814implementation3x864avx220validate_utf* .text*._ZN8simdutf814implementation7helpers48memcpy_unaligned_nonoverlapping_inline_opt_lt_*
.text*._ZN8smallvec17SmallVec$LT$A$GT$17try_reserve_exact* .text*._ZN8smallvec17SmallVec$LT$A$GT$6insert* .text*._ZN8warpdeck2ui4grid5press*
.text*._ZN8warpdeck3app11preparation11Preparation5place* .text*._ZN8warpdeck3app3git3Git* .text*._ZN8warpdeck3app4gpus4Gpus9keep_pace*
.text*._ZN8warpdeck3app4grid4Grid* .text*._ZN8warpdeck3app4grid4step* .text*._ZN8warpdeck3app4grid5scene5Scene11select_last*
.text*._ZN8warpdeck3app4grid5scene5Scene14select_element* .text*._ZN8warpdeck3app4grid5scene5Scene3new* .text*._ZN8warpdeck3app4grid5scene5Scene6select*
.text*._ZN8warpdeck3app4grid6limits* .text*._ZN8warpdeck3app4grid7reading* .text*._ZN8warpdeck3app5files4show* .text*._ZN8warpdeck3app5files5Files3add*
.text*._ZN8warpdeck3app5files7opening10set_access* .text*._ZN8warpdeck3app5files7opening45_$LT$impl$u20$warpdeck..app..files..Files$GT$4open*
.text*._ZN8warpdeck3app5files7outside17withdraw_question* .text*._ZN8warpdeck3app5files7outside45_$LT$impl$u20$warpdeck..app..files..Files$GT$6reread*
.text*._ZN8warpdeck3app5shell5Shell3fit* .text*._ZN8warpdeck3app5state5State*
.text*._ZN8warpdeck3app5trace7running45_$LT$impl$u20$warpdeck..app..trace..Trace$GT$15build_if_opened* .text*._ZN8warpdeck3app6editor12highlighting*
.text*._ZN8warpdeck3app6follow4copy7Copying6resume* .text*._ZN8warpdeck3app6follow6Follow8catch_up* .text*._ZN8warpdeck3app6layout6Layout4show*
.text*._ZN8warpdeck3app6layout6Layout5raise* .text*._ZN8warpdeck3app7Command* .text*._ZN8warpdeck3app7buffers6Buffer5enter*
.text*._ZN8warpdeck3app7buffers7Buffers2at* .text*._ZN8warpdeck3app7buffers7Buffers4open* .text*._ZN8warpdeck3app7buffers7Buffers4show*
.text*._ZN8warpdeck3app7buffers7Buffers9mark_jump* .text*._ZN8warpdeck3app7cluster4hold6Holder7compare* .text*._ZN8warpdeck3app8commands6keymap6Keymap4with*
.text*._ZN8warpdeck3app8commands8keyboard* .text*._ZN8warpdeck3app8commands8sequence13Trie$LT$T$GT$* .text*._ZN8warpdeck3app8problems4list4List4mark*
.text*._ZN8warpdeck3app8problems8watching* .text*._ZN8warpdeck3app9workspace9Workspace3new* .text*._ZN8warpdeck3cxx10statements*
.text*._ZN8warpdeck3cxx11declarators* .text*._ZN8warpdeck3cxx5lexer* .text*._ZN8warpdeck3cxx7excerpt6around* .text*._ZN8warpdeck3cxx7stretch*
.text*._ZN8warpdeck3gpu4nvml127_$LT$impl$u* .text*._ZN8warpdeck3gpu5probe3ask17h* .text*._ZN8warpdeck3gpu6driver6Driver*
.text*._ZN8warpdeck4host11environment1_* .text*._ZN8warpdeck4text7storage4load* .text*._ZN8warpdeck4text7storage4save13remove_litter*
.text*._ZN8warpdeck4text7storage6drafts10start_time* .text*._ZN8warpdeck4text7storage6drafts6Drafts9in_folder*
.text*._ZN8warpdeck4text7storage6drafts6Drafts9leftovers* .text*._ZN8warpdeck4text7storage6format6Format6decode* .text*._ZN8warpdeck4text7storage6recent*
.text*._ZN8warpdeck4text7storage7journal22check_interrupted_save* .text*._ZN8warpdeck4text7storage7private* .text*._ZN8warpdeck4text7storage7watcher*
.text*._ZN8warpdeck4text8document8Document8annotate* .text*._ZN8warpdeck4text9highlight*
.text*._ZN8warpdeck5theme5basic40_$LT$impl$u20$warpdeck..theme..Theme$GT$10monochrome* .text*._ZN8warpdeck5theme8textmate*
.text*._ZN8warpdeck5theme9catalogue4load* .text*._ZN8warpdeck7runtime4host4Host3new* .text*._ZN8warpdeck7runtime4link* .text*._ZN8warpdeck7runtime6server*
.text*._ZN8warpdeck7runtime6viewer6Viewer3new* .text*._ZN8warpdeck7runtime7workers3git4read17h* .text*._ZN8warpdeck7runtime7workers5files4open*
.text*._ZN8warpdeck7runtime7workers9workbench* .text*._ZN8warpdeck7runtime8arrivals* .text*._ZN8warpdeck7session8registry12Registration*
.text*._ZN8warpdeck7session8registry9this_host* .text*._ZN8warpdeck7session8terminal* .text*._ZN8warpdeck8geometry10playground10Playground6launch*
.text*._ZN8warpdeck8geometry10playground10Playground6linear* .text*._ZN8warpdeck8geometry10playground7product* .text*._ZN8warpdeck8geometry4expr4Expr*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator11by_constant* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator5holds*
.text*._ZN8warpdeck8geometry4expr4eval9Evaluator5index* .text*._ZN8warpdeck8geometry4expr4eval9Evaluator7varying*
.text*._ZN8warpdeck8geometry4expr6affine6Affine11widest_side* .text*._ZN8warpdeck8geometry4expr6affine6Affine8is_below*
.text*._ZN8warpdeck8geometry4expr8Variable* .text*._ZN8warpdeck8geometry6source10preprocess10preprocess*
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
.text*._ZN8warpdeck8settings4file12SettingsFile12check_themes17h* .text*._ZN8warpdeck8settings4file5parse* .text*._ZN8warpdeck8settings4file7text_of*
.text*._ZN8warpdeck8settings4file9read_text* .text*._ZN8warpdeck8settings4load* .text*._ZN8warpdeck8settings5Layer* .text*._ZN8warpdeck8settings5merge*
.text*._ZN8warpdeck8settings5trust8Withheld2of* .text*._ZN8warpdeck8settings9ownership5check* .text*._ZN8warpdeck9toml_file4read*
.text*._ZN8warpdeck9toml_file5plain* .text*._ZN90_$LT$regex_syntax..hir..translate* .text*._ZN90_$LT$std* .text*._ZN90_$LT$tokio*
.text*._ZN90_$LT$warpdeck..app* .text*._ZN91_$LT$tokio* .text*._ZN91_$LT$warpdeck..runtime* .text*._ZN92_$LT$regex_syntax* .text*._ZN93_$LT$aho_corasick*
.text*._ZN93_$LT$syntect* .text*._ZN93_$LT$warpdeck..runtime* .text*._ZN94_$LT$regex_syntax..hir..ClassUnicodeIter$u* .text*._ZN94_$LT$syntect*
.text*._ZN95_$LT$aho_corasick* .text*._ZN95_$LT$plist* .text*._ZN95_$LT$yaml_rust* .text*._ZN96_$LT$aho_corasick* .text*._ZN96_$LT$regex_syntax*
.text*._ZN97_$LT$$RF$mut$u* .text*._ZN97_$LT$aho_corasick*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12create_cache* .text*._ZN97_$LT$regex_syntax*
.text*._ZN97_$LT$warpdeck..runtime..workers..editor* .text*._ZN98_$LT$aho_corasick* .text*._ZN98_$LT$tokio* .text*._ZN99_$LT$$RF$mut$u*
.text*._ZN99_$LT$alloc..collections..btree..map..IntoIter$LT$K$C$V$C$A$GT$$u* .text*._ZN99_$LT$mio* .text*._ZN99_$LT$tokio*
.text*._ZN9hashbrown3map28HashMap$LT$K$C$V$C$S$C$A$GT$12contains_key* .text*._ZN9hashbrown3raw13RawTableInner*
.text*._ZN9hashbrown3raw21RawIterRange$LT$T$GT$9next_impl* .text*._ZN9hashbrown3raw21RawTable$LT$T$C$A$GT$16with_capacity_in*
.text*._ZN9hashbrown3raw21RawTable$LT$T$C$A$GT$5clear* .text*._ZN9once_cell* .text*._ZN9quick_xml6reader* .text*._ZN9yaml_rust* .text*17h003ac9*
.text*17h00c87d* .text*17h02523e* .text*17h025dd7* .text*17h0302ec* .text*17h032390* .text*17h039abf* .text*17h045cef* .text*17h0462f4* .text*17h059020*
.text*17h05c0e3* .text*17h063c1a* .text*17h066ad6* .text*17h067795* .text*17h077fc0* .text*17h083e7d* .text*17h096ced* .text*17h0aadb3* .text*17h0b95fa*
.text*17h0be3fb* .text*17h0cbc81* .text*17h0cd99e* .text*17h0d22a1* .text*17h0d4115* .text*17h0d9b15* .text*17h0db061* .text*17h0dfbd2* .text*17h0e0d87*
.text*17h0e5f3c* .text*17h0e834c* .text*17h0ec259* .text*17h0f000e* .text*17h0f4a51* .text*17h0f74a2* .text*17h0fb4df* .text*17h1038aa* .text*17h105210*
.text*17h10918f* .text*17h10b469* .text*17h10ff65* .text*17h1156b9* .text*17h1160ba* .text*17h12bae4* .text*17h12e9e7* .text*17h142e20* .text*17h147f0b*
.text*17h14adc7* .text*17h14eca9* .text*17h153400* .text*17h15361b* .text*17h1631bc* .text*17h167675* .text*17h170321* .text*17h18a661* .text*17h18a7a6*
.text*17h18bae3* .text*17h18cf83* .text*17h19b51f* .text*17h19c41e* .text*17h19ed28* .text*17h1a2ffb* .text*17h1a3d67* .text*17h1a9c60* .text*17h1b5d5b*
.text*17h1b9c3e* .text*17h1bf492* .text*17h1c7d91* .text*17h1d2e41* .text*17h1d4386* .text*17h1db7b6* .text*17h1e334f* .text*17h1e6bd9* .text*17h1ec3f1*
.text*17h1fd1ed* .text*17h1fed05* .text*17h2002fc* .text*17h2053eb* .text*17h2187d6* .text*17h21a821* .text*17h21f118* .text*17h2202a0* .text*17h2252f7*
.text*17h229391* .text*17h22af31* .text*17h230ab6* .text*17h23d79a* .text*17h23d83f* .text*17h241565* .text*17h24ccd2* .text*17h2551fb* .text*17h25a550*
.text*17h272870* .text*17h273643* .text*17h279854* .text*17h2855e1* .text*17h28ef55* .text*17h294c70* .text*17h298397* .text*17h29f319* .text*17h2b1352*
.text*17h2b186b* .text*17h2b2840* .text*17h2b2ad5* .text*17h2b6d0d* .text*17h2bb7f9* .text*17h2c48f0* .text*17h2fe0e5* .text*17h2fe3f5* .text*17h2fe852*
.text*17h2feb03* .text*17h30161e* .text*17h30b8b0* .text*17h30e29a* .text*17h30ea40* .text*17h31c30b* .text*17h328859* .text*17h32ec5f* .text*17h335427*
.text*17h341a16* .text*17h342837* .text*17h34308c* .text*17h34ce52* .text*17h34d526* .text*17h34fa40* .text*17h35012c* .text*17h359bd1* .text*17h371e79*
.text*17h374896* .text*17h37fcf6* .text*17h386a87* .text*17h3873f5* .text*17h38a754* .text*17h38d98c* .text*17h38f041* .text*17h38fcf9* .text*17h3921f7*
.text*17h39f770* .text*17h3a1027* .text*17h3a43c9* .text*17h3a75f3* .text*17h3b2bb4* .text*17h3ba172* .text*17h3bb170* .text*17h3bed41* .text*17h3c85cc*
.text*17h3cce76* .text*17h3cf996* .text*17h3db2ca* .text*17h3e5aa4* .text*17h3ea1eb* .text*17h3f1f0d* .text*17h3f5e4f* .text*17h40175c* .text*17h409379*
.text*17h40da99* .text*17h413f38* .text*17h41c601* .text*17h41ec88* .text*17h4284c6* .text*17h42877f* .text*17h42d1b5* .text*17h4334c0* .text*17h43c9d8*
.text*17h43fca9* .text*17h447129* .text*17h451871* .text*17h4711a2* .text*17h47cc08* .text*17h481c42* .text*17h481f88* .text*17h485769* .text*17h486342*
.text*17h486d59* .text*17h48f432* .text*17h49a1fa* .text*17h4a018b* .text*17h4a097c* .text*17h4a5a7d* .text*17h4a76c7* .text*17h4b31e9* .text*17h4c0db3*
.text*17h4c2dae* .text*17h4d4a38* .text*17h4dd3f4* .text*17h4de722* .text*17h4e47fc* .text*17h4f2bf6* .text*17h4fb071* .text*17h4fd7cd* .text*17h5036e7*
.text*17h5040c7* .text*17h50553b* .text*17h507187* .text*17h50c45f* .text*17h50efd0* .text*17h5156c9* .text*17h516a92* .text*17h519a35* .text*17h51daaa*
.text*17h5211f3* .text*17h52213a* .text*17h5294f3* .text*17h5334bb* .text*17h537ce2* .text*17h544053* .text*17h5488a8* .text*17h54a5e2* .text*17h55367d*
.text*17h554c54* .text*17h57154c* .text*17h577df6* .text*17h5792bd* .text*17h5842b1* .text*17h5865e4* .text*17h58bdc6* .text*17h598769* .text*17h5a2170*
.text*17h5a32df* .text*17h5ab8a8* .text*17h5ba9ea* .text*17h5bad41* .text*17h5bf488* .text*17h5c3a9d* .text*17h5d1a10* .text*17h5d4206* .text*17h5dc706*
.text*17h5e0a42* .text*17h5e13d8* .text*17h5e2baa* .text*17h5e2f0c* .text*17h5e4f07* .text*17h5ea5c2* .text*17h5f046d* .text*17h5f4d82* .text*17h5f4f26*
.text*17h5f7cfe* .text*17h5ff969* .text*17h60dde2* .text*17h617510* .text*17h62693c* .text*17h62b8d3* .text*17h62d8a4* .text*17h630f6e* .text*17h639201*
.text*17h639941* .text*17h63ae5b* .text*17h63ea98* .text*17h64c7b6* .text*17h64ec73* .text*17h6614a5* .text*17h664229* .text*17h67154c* .text*17h67527a*
.text*17h67cfa0* .text*17h6917a6* .text*17h698fcc* .text*17h6b54a9* .text*17h6bb6a6* .text*17h6be851* .text*17h6c0e61* .text*17h6cd31d* .text*17h6d17fe*
.text*17h6d906e* .text*17h6dbf6b* .text*17h6e4a23* .text*17h6e4d2a* .text*17h6f7c5d* .text*17h6fab37* .text*17h6fd929* .text*17h700049* .text*17h71c8a7*
.text*17h7210d0* .text*17h7292c1* .text*17h729a55* .text*17h72b947* .text*17h7551e5* .text*17h775ba3* .text*17h78505a* .text*17h7891a7* .text*17h78b3d5*
.text*17h795c40* .text*17h79e75d* .text*17h7a85e3* .text*17h7ac468* .text*17h7af4c2* .text*17h7b1b28* .text*17h7b415c* .text*17h7c064f* .text*17h7c3054*
.text*17h7ca7d4* .text*17h7cde8b* .text*17h7d2bd4* .text*17h7d9098* .text*17h7dcd6a* .text*17h7de20a* .text*17h7de532* .text*17h7ea366* .text*17h7ef006*
.text*17h7f9537* .text*17h80e9dd* .text*17h811fcf* .text*17h8211a1* .text*17h82d87f* .text*17h832d88* .text*17h83ab27* .text*17h83e244* .text*17h841061*
.text*17h846260* .text*17h84dfd0* .text*17h85de21* .text*17h86299e* .text*17h864864* .text*17h8662e6* .text*17h86aa94* .text*17h86c204* .text*17h872ee2*
.text*17h8781aa* .text*17h885363* .text*17h887bd6* .text*17h888ab1* .text*17h88edd8* .text*17h898e2a* .text*17h899ad4* .text*17h8a12e5* .text*17h8a7bf8*
.text*17h8a95c5* .text*17h8b07c7* .text*17h8ba714* .text*17h8bb8f1* .text*17h8bd116* .text*17h8c6f7c* .text*17h8cd5a9* .text*17h8d2d54* .text*17h8d7067*
.text*17h8dbf3b* .text*17h8df840* .text*17h8e0b8f* .text*17h8ee6f9* .text*17h8f0a49* .text*17h8fec64* .text*17h9040f1* .text*17h90eb68* .text*17h91c45e*
.text*17h91e4fc* .text*17h92043e* .text*17h92e0b5* .text*17h92eb6f* .text*17h92f7ab* .text*17h930ffa* .text*17h93bdec* .text*17h93cb71* .text*17h945c14*
.text*17h94bc08* .text*17h94e7ea* .text*17h955e9b* .text*17h959bc3* .text*17h95a001* .text*17h965aa0* .text*17h967166* .text*17h974744* .text*17h981668*
.text*17h98fd96* .text*17h997384* .text*17h99a5d4* .text*17h9a0449* .text*17h9af527* .text*17h9b0792* .text*17h9b7c0c* .text*17h9bced0* .text*17h9bef8a*
.text*17h9d004b* .text*17h9d48a3* .text*17h9eebc1* .text*17h9ef8ad* .text*17h9f30c7* .text*17h9fbf10* .text*17h9ff11e* .text*17ha0f5c4* .text*17ha196cf*
.text*17ha1a4f9* .text*17ha1c960* .text*17ha27b78* .text*17ha2cbde* .text*17ha2e8ad* .text*17ha348e4* .text*17ha38bfc* .text*17ha39892* .text*17ha4420d*
.text*17ha4ec99* .text*17ha56e5f* .text*17ha580ce* .text*17ha5aee5* .text*17ha62369* .text*17ha72e22* .text*17ha77cf7* .text*17ha7f898* .text*17ha817ee*
.text*17ha848a5* .text*17ha8739a* .text*17ha8851a* .text*17ha8f90d* .text*17ha8fff7* .text*17ha98fea* .text*17haa2c59* .text*17haaa69f* .text*17haaa7c3*
.text*17haaaee4* .text*17hab23e3* .text*17habb653* .text*17habe5b0* .text*17habeaba* .text*17habffe0* .text*17hac2ed6* .text*17hac828b* .text*17had043d*
.text*17had1e33* .text*17had720f* .text*17hadc88e* .text*17hae376e* .text*17hae5fc8* .text*17hae62dc* .text*17haedaea* .text*17haeead6* .text*17haf32ac*
.text*17hb01603* .text*17hb05502* .text*17hb1610c* .text*17hb17fda* .text*17hb19656* .text*17hb1e1fc* .text*17hb261e2* .text*17hb26845* .text*17hb29b6f*
.text*17hb3da64* .text*17hb49e13* .text*17hb51fb7* .text*17hb5d565* .text*17hb5eaf7* .text*17hb6709d* .text*17hb6e509* .text*17hb73d16* .text*17hb79d9a*
.text*17hb7c6d8* .text*17hb846eb* .text*17hb893f7* .text*17hb9df27* .text*17hba498d* .text*17hbad087* .text*17hbb428e* .text*17hbb566a* .text*17hbb657a*
.text*17hbbd526* .text*17hbcfd5a* .text*17hbd2f98* .text*17hbd5025* .text*17hbe0b38* .text*17hbe8806* .text*17hbe8d9b* .text*17hbf4c95* .text*17hbfde98*
.text*17hbffbbf* .text*17hbffdbf* .text*17hc0694c* .text*17hc07ba9* .text*17hc1067f* .text*17hc18a77* .text*17hc1fc01* .text*17hc2b8d3* .text*17hc2bc1e*
.text*17hc3845d* .text*17hc399df* .text*17hc48f02* .text*17hc4bf8b* .text*17hc4d15e* .text*17hc4ddd5* .text*17hc4e814* .text*17hc525fd* .text*17hc5fe48*
.text*17hc6122d* .text*17hc6a177* .text*17hc817a3* .text*17hc85421* .text*17hc856d0* .text*17hc8e88d* .text*17hc96719* .text*17hc9ad0b* .text*17hc9b1b6*
.text*17hc9cbaa* .text*17hcbf226* .text*17hcc9fc9* .text*17hcd65b7* .text*17hcd9f47* .text*17hce8728* .text*17hcf7f77* .text*17hcfc396* .text*17hcffd01*
.text*17hd14812* .text*17hd209a4* .text*17hd26f11* .text*17hd2a3a5* .text*17hd38a36* .text*17hd3b19d* .text*17hd4bbdc* .text*17hd504a2* .text*17hd579fd*
.text*17hd59f28* .text*17hd6214c* .text*17hd88fb4* .text*17hd8cf7d* .text*17hd97279* .text*17hda51f0* .text*17hdae3ac* .text*17hdb528c* .text*17hdb5463*
.text*17hdb587c* .text*17hdbae2d* .text*17hdbdd5f* .text*17hdbf336* .text*17hdbfb74* .text*17hdcbd15* .text*17hdcdc17* .text*17hdd04a8* .text*17hddc416*
.text*17hddf63e* .text*17hde522b* .text*17hdef1c0* .text*17hdef65e* .text*17hdf4a6b* .text*17hdf77cd* .text*17hdffda5* .text*17he01ace* .text*17he05b26*
.text*17he05b67* .text*17he07e1a* .text*17he14d65* .text*17he15bad* .text*17he1664e* .text*17he1f021* .text*17he221a4* .text*17he229f1* .text*17he2410e*
.text*17he2681b* .text*17he3419d* .text*17he39daf* .text*17he4a6b1* .text*17he607b2* .text*17he6b89b* .text*17he75b3a* .text*17he7732a* .text*17he78cdd*
.text*17he7a377* .text*17he97eab* .text*17he9fb00* .text*17hea13a2* .text*17hea2d4c* .text*17hea3591* .text*17hea4d2e* .text*17hea53e2* .text*17heb1298*
.text*17heb627d* .text*17heba774* .text*17hebd7eb* .text*17hec7903* .text*17hecedbf* .text*17hecf22c* .text*17hecf53e* .text*17hed0537* .text*17hed11ca*
.text*17hed9d0c* .text*17hee5fdd* .text*17hee95eb* .text*17heeb8ea* .text*17heef90b* .text*17hf08de7* .text*17hf0bef1* .text*17hf0e6b2* .text*17hf1494b*
.text*17hf22de1* .text*17hf330c4* .text*17hf4e7d8* .text*17hf521da* .text*17hf574d5* .text*17hf609a2* .text*17hf6f44e* .text*17hf714ed* .text*17hf9118c*
.text*17hf92c2b* .text*17hf9b309* .text*17hfa2be0* .text*17hfa355f* .text*17hfa5fa5* .text*17hfb3a7d* .text*17hfbcdaa* .text*17hfc13c4* .text*17hfc6cc1*
.text*17hfc9280* .text*17hfce63c* .text*17hfd6091* .text*17hfd90d6* .text*17hfeac69* .text*17hff3e2e* .text*17hff6233* .text*17hff8a11* .text*17hfff711*
    )
    /* Other editing */
    *(
.text*._ZN101_$LT$warpdeck..runtime..workers..problems..Problems$u20$as$u20$warpdeck..runtime..workers..Worker$GT$7perform17h*
.text*._ZN103_$LT$regex_automata..util*
.text*._ZN104_$LT$core..iter..adapters..copied..Copied$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4fold*
.text*._ZN104_$LT$regex_automata..util..primitives*
.text*._ZN105_$LT$regex_automata..meta..strategy..ReverseInner$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$10group_info*
.text*._ZN105_$LT$regex_automata..meta..strategy..ReverseInner$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12create_cache*
.text*._ZN105_$LT$regex_automata..meta..strategy..ReverseInner$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$12search_slots*
.text*._ZN106_$LT$regex_automata..util* .text*._ZN107_$LT$regex_automata* .text*._ZN107_$LT$which* .text*._ZN11encoding_rs8Encoding6encode*
.text*._ZN120_$LT$std* .text*._ZN12aho_corasick6packed5teddy7builder6x86_6423SlimAVX2$LT$4_usize$GT$* .text*._ZN12notify_types*
.text*._ZN12regex_syntax23is_escapeable_character* .text*._ZN12regex_syntax7unicode16SimpleCaseFolder*
.text*._ZN137_$LT$aho_corasick..packed..teddy..builder..x86_64..SlimAVX2$LT$4_usize$GT$$u* .text*._ZN14regex_automata3nfa8thompson9backtrack*
.text*._ZN14regex_automata4meta5regex5Regex11pattern_len* .text*._ZN14regex_automata4meta5regex5Regex7builder*
.text*._ZN14regex_automata4meta8wrappers10ReverseDFA* .text*._ZN14regex_automata4meta8wrappers23BoundedBacktrackerCache*
.text*._ZN14regex_automata4util10primitives* .text*._ZN14regex_automata4util4lazy* .text*._ZN14regex_automata4util4pool17Pool$LT$T$C$F$GT$*
.text*._ZN14regex_automata4util6search* .text*._ZN14regex_automata4util8captures8Captures17get_group_by_name* .text*._ZN14regex_automata6hybrid*
.text*._ZN3std2fs8metadata* .text*._ZN3std2os4unix2fs* .text*._ZN42_$LT$F$u* .text*._ZN49_$LT$blake* .text*._ZN4core3ptr100drop_in_place$LT$$u*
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
.text*._ZN4core3ptr141drop_in_place$LT$std..sync..mpmc* .text*._ZN4core3ptr152drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr154drop_in_place$LT$alloc..boxed* .text*._ZN4core3ptr155drop_in_place$LT$core..iter* .text*._ZN4core3ptr156drop_in_place$LT$std..collections*
.text*._ZN4core3ptr168drop_in_place$LT$$LP$warpdeck* .text*._ZN4core3ptr177drop_in_place$LT$alloc..boxed*
.text*._ZN4core3ptr185drop_in_place$LT$core..iter..adapters..flatten* .text*._ZN4core3ptr188drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr189drop_in_place$LT$warpdeck* .text*._ZN4core3ptr194drop_in_place$LT$regex_automata* .text*._ZN4core3ptr201drop_in_place$LT$tokio*
.text*._ZN4core3ptr211drop_in_place$LT$alloc* .text*._ZN4core3ptr288drop_in_place$LT$core* .text*._ZN4core3ptr37drop_in_place$LT$globset*
.text*._ZN4core3ptr39drop_in_place$LT$fancy_regex* .text*._ZN4core3ptr41drop_in_place$LT$ignore* .text*._ZN4core3ptr42drop_in_place$LT$fancy_regex..vm*
.text*._ZN4core3ptr44drop_in_place$LT$$u5b$ignore* .text*._ZN4core3ptr44drop_in_place$LT$warpdeck..app..Features$GT$*
.text*._ZN4core3ptr45drop_in_place$LT$notify* .text*._ZN4core3ptr46drop_in_place$LT$ignore* .text*._ZN4core3ptr46drop_in_place$LT$warpdeck..app*
.text*._ZN4core3ptr47drop_in_place$LT$notify* .text*._ZN4core3ptr480drop_in_place$LT$$LP$$LP$warpdeck* .text*._ZN4core3ptr489drop_in_place$LT$core*
.text*._ZN4core3ptr48drop_in_place$LT$warpdeck..app* .text*._ZN4core3ptr49drop_in_place$LT$warpdeck..app..files*
.text*._ZN4core3ptr50drop_in_place$LT$warpdeck..app* .text*._ZN4core3ptr51drop_in_place$LT$warpdeck..app..buffers*
.text*._ZN4core3ptr51drop_in_place$LT$warpdeck..app..debug* .text*._ZN4core3ptr52drop_in_place$LT$notify* .text*._ZN4core3ptr52drop_in_place$LT$warpdeck..app*
.text*._ZN4core3ptr53drop_in_place$LT$tokio..net* .text*._ZN4core3ptr53drop_in_place$LT$warpdeck..app..compare*
.text*._ZN4core3ptr53drop_in_place$LT$warpdeck..app..profile* .text*._ZN4core3ptr54drop_in_place$LT$warpdeck..app*
.text*._ZN4core3ptr54drop_in_place$LT$warpdeck..compile* .text*._ZN4core3ptr54drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr554drop_in_place$LT$core..iter* .text*._ZN4core3ptr55drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr55drop_in_place$LT$warpdeck..text..document* .text*._ZN4core3ptr56drop_in_place$LT$ignore*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..editor..find* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..app..workspace*
.text*._ZN4core3ptr56drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr56drop_in_place$LT$warpdeck..text..highlight*
.text*._ZN4core3ptr57drop_in_place$LT$alloc..vec..Vec$LT$ignore* .text*._ZN4core3ptr57drop_in_place$LT$regex*
.text*._ZN4core3ptr57drop_in_place$LT$warpdeck..app..debug..values..Values$GT$* .text*._ZN4core3ptr58drop_in_place$LT$warpdeck..app..scrollback*
.text*._ZN4core3ptr58drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr59drop_in_place$LT$warpdeck..app..debug*
.text*._ZN4core3ptr59drop_in_place$LT$warpdeck..host..transcript* .text*._ZN4core3ptr60drop_in_place$LT$warpdeck..app..commands*
.text*._ZN4core3ptr60drop_in_place$LT$warpdeck..app..problems* .text*._ZN4core3ptr60drop_in_place$LT$warpdeck..compile..project..loose*
.text*._ZN4core3ptr61drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr61drop_in_place$LT$warpdeck..text..storage..save*
.text*._ZN4core3ptr62drop_in_place$LT$warpdeck..session* .text*._ZN4core3ptr63drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr648drop_in_place$LT$core*
.text*._ZN4core3ptr64drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr64drop_in_place$LT$warpdeck..text*
.text*._ZN4core3ptr65drop_in_place$LT$alloc..vec..Vec$LT$$LP$usize$C$usize$RP$$GT$$GT$*
.text*._ZN4core3ptr65drop_in_place$LT$syntect..parsing..syntax_definition..Pattern$GT$* .text*._ZN4core3ptr65drop_in_place$LT$warpdeck..compile*
.text*._ZN4core3ptr66drop_in_place$LT$tokio* .text*._ZN4core3ptr66drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr67drop_in_place$LT$warpdeck..runtime*
.text*._ZN4core3ptr68drop_in_place$LT$warpdeck..compile* .text*._ZN4core3ptr69drop_in_place$LT$warpdeck..compile*
.text*._ZN4core3ptr70drop_in_place$LT$alloc..vec..Vec$LT$ignore* .text*._ZN4core3ptr72drop_in_place$LT$tokio*
.text*._ZN4core3ptr73drop_in_place$LT$alloc..vec..Vec$LT$std* .text*._ZN4core3ptr76drop_in_place$LT$core* .text*._ZN4core3ptr76drop_in_place$LT$tokio*
.text*._ZN4core3ptr78drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..app..problems*
.text*._ZN4core3ptr79drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..settings..trust* .text*._ZN4core3ptr79drop_in_place$LT$std*
.text*._ZN4core3ptr81drop_in_place$LT$std* .text*._ZN4core3ptr82drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr83drop_in_place$LT$$LP$inotify*
.text*._ZN4core3ptr85drop_in_place$LT$core..iter* .text*._ZN4core3ptr85drop_in_place$LT$core..option..Option$LT$warpdeck..app..trace*
.text*._ZN4core3ptr85drop_in_place$LT$warpdeck..runtime* .text*._ZN4core3ptr88drop_in_place$LT$core..option..Option$LT$warpdeck..app..present*
.text*._ZN4core3ptr88drop_in_place$LT$warpdeck..runtime..server* .text*._ZN4core3ptr91drop_in_place$LT$alloc..vec..Vec$LT$warpdeck..compile*
.text*._ZN4core3ptr93drop_in_place$LT$warpdeck..text* .text*._ZN4core3ptr96drop_in_place$LT$core..option..Option$LT$regex_automata*
.text*._ZN4core3ptr97drop_in_place$LT$alloc..collections*
.text*._ZN4core3ptr97drop_in_place$LT$alloc..vec..Vec$LT$syntect..parsing..syntax_definition..ContextReference$GT$$GT$*
.text*._ZN4core3ptr97drop_in_place$LT$alloc..vec..into_iter..IntoIter$LT$warpdeck..app..files* .text*._ZN4core3ptr98drop_in_place$LT$once_cell*
.text*._ZN4core3ptr98drop_in_place$LT$which* .text*._ZN4core3ptr99drop_in_place$LT$core..option..Option$LT$warpdeck..session* .text*._ZN51_$LT$blake*
.text*._ZN52_$LT$std* .text*._ZN55_$LT$which* .text*._ZN56_$LT$ropey* .text*._ZN59_$LT$which*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$7get_mut* .text*._ZN5alloc4sync11data_offset*
.text*._ZN5alloc4sync22Arc$LT$$u5b$T$u5d$$GT$15copy_from_slice* .text*._ZN5regex5regex6string5Regex11captures_at* .text*._ZN5regex5regex6string5Regex3new*
.text*._ZN5regex8builders6string* .text*._ZN5regex8builders7Builder* .text*._ZN5ropey4iter5Chars* .text*._ZN5ropey4rope100_$LT$impl$u*
.text*._ZN5ropey4rope4Rope16try_byte_to_char* .text*._ZN5ropey4tree4node4Node17remove_char_range* .text*._ZN5ropey4tree9node_text8NodeText12remove_range*
.text*._ZN5which6finder15tilde_expansion* .text*._ZN5which6finder22has_trailing_separator* .text*._ZN5which6finder25is_ordinary_relative_path*
.text*._ZN5which6finder33WhichFindIterator$LT$TSys$C$F$GT$* .text*._ZN61_$LT$std..fs*
.text*._ZN61_$LT$std..path..PathBuf$u20$as$u20$which..finder..PathExt$GT$13has_separator* .text*._ZN62_$LT$ropey* .text*._ZN63_$LT$regex_syntax..hir..Hir$u*
.text*._ZN64_$LT$tempfile* .text*._ZN65_$LT$warpdeck..folders* .text*._ZN67_$LT$regex* .text*._ZN68_$LT$warpdeck..gpu* .text*._ZN6blake318parent_node_output*
.text*._ZN6blake32io* .text*._ZN6blake36Hasher* .text*._ZN6ignore19PartialErrorBuilder* .text*._ZN6ignore3dir* .text*._ZN6ignore4walk*
.text*._ZN6ignore5types5Types5empty* .text*._ZN6ignore8pathutil* .text*._ZN6ignore9gitignore16GitignoreBuilder12build_global*
.text*._ZN6ignore9gitignore16GitignoreBuilder3new* .text*._ZN6ignore9gitignore16GitignoreBuilder5build* .text*._ZN6ignore9gitignore19parse_excludes_file*
.text*._ZN6ignore9gitignore23gitconfig_excludes_path* .text*._ZN6ignore9gitignore9Gitignore* .text*._ZN6notify5error5Error8add_path* .text*._ZN71_$LT$mio*
.text*._ZN72_$LT$warpdeck..compile* .text*._ZN73_$LT$notify* .text*._ZN74_$LT$warpdeck..host* .text*._ZN75_$LT$mio* .text*._ZN76_$LT$walkdir*
.text*._ZN77_$LT$mio* .text*._ZN78_$LT$walkdir* .text*._ZN79_$LT$warpdeck..app..files* .text*._ZN79_$LT$warpdeck..compile..diagnostics*
.text*._ZN7globset14GlobSetBuilder* .text*._ZN7globset7GlobSet3new* .text*._ZN7similar10algorithms5myers1V3new* .text*._ZN7similar10algorithms7capture*
.text*._ZN7similar10algorithms7replace16Replace$LT$D$GT$13flush_del_ins* .text*._ZN7similar5types* .text*._ZN7walkdir* .text*._ZN80_$LT$tokio*
.text*._ZN81_$LT$warpdeck..app..editor* .text*._ZN81_$LT$warpdeck..compile* .text*._ZN82_$LT$tokio..sync* .text*._ZN83_$LT$warpdeck..session*
.text*._ZN85_$LT$regex_automata..util..wire* .text*._ZN85_$LT$regex_syntax*
.text*._ZN85_$LT$warpdeck..app..problems..Problems$u20$as$u20$warpdeck..app..feature..Feature$GT$5event* .text*._ZN86_$LT$warpdeck..compile*
.text*._ZN87_$LT$regex* .text*._ZN88_$LT$regex_automata..util..search..Input$u* .text*._ZN88_$LT$tokio..runtime* .text*._ZN89_$LT$regex*
.text*._ZN8tempfile3dir* .text*._ZN8tempfile4file3imp* .text*._ZN8warpdeck2ui4grid8pictures* .text*._ZN8warpdeck2ui6editor11annotations*
.text*._ZN8warpdeck2ui8problems* .text*._ZN8warpdeck3app5files6saving45_$LT$impl$u20$warpdeck..app..files..Files$GT$4quit*
.text*._ZN8warpdeck3app5files6saving45_$LT$impl$u20$warpdeck..app..files..Files$GT$4save*
.text*._ZN8warpdeck3app5files6saving45_$LT$impl$u20$warpdeck..app..files..Files$GT$7save_to*
.text*._ZN8warpdeck3app5files8drafting45_$LT$impl$u20$warpdeck..app..files..Files$GT$7redraft* .text*._ZN8warpdeck3app5shell5Shell8question*
.text*._ZN8warpdeck3app5state6Router7command* .text*._ZN8warpdeck3app6dialog6choice6Choice7dismiss*
.text*._ZN8warpdeck3app6editor10completion11Completions4open* .text*._ZN8warpdeck3app6editor5popup* .text*._ZN8warpdeck3app6editor6Editor*
.text*._ZN8warpdeck3app7buffers7staging48_$LT$impl$u20$warpdeck..app..buffers..Buffer$GT$14has_demo_edits* .text*._ZN8warpdeck3app8problems4list3Row*
.text*._ZN8warpdeck3app8problems4list4List7replace* .text*._ZN8warpdeck3app8problems6builds10run_target* .text*._ZN8warpdeck3app8problems6builds13file_to_build*
.text*._ZN8warpdeck3app8problems6builds51_$LT$impl$u20$warpdeck..app..problems..Problems$GT$5check*
.text*._ZN8warpdeck3app8problems6builds51_$LT$impl$u20$warpdeck..app..problems..Problems$GT$5start* .text*._ZN8warpdeck3app8problems7project*
.text*._ZN8warpdeck3app8viewport4rows* .text*._ZN8warpdeck3app8viewport8Viewport6locate* .text*._ZN8warpdeck3app8viewport8Viewport6scroll*
.text*._ZN8warpdeck3app9workspace9Workspace6notify* .text*._ZN8warpdeck3app9workspace9Workspace7path_of* .text*._ZN8warpdeck3cxx5slips*
.text*._ZN8warpdeck3cxx6nested* .text*._ZN8warpdeck3cxx8includes* .text*._ZN8warpdeck4host5child5Child13start_sparing17h* .text*._ZN8warpdeck4host6cancel*
.text*._ZN8warpdeck4host7process* .text*._ZN8warpdeck4text10completion4rank* .text*._ZN8warpdeck4text10completion52_$LT$impl$u* .text*._ZN8warpdeck4text4wrap*
.text*._ZN8warpdeck4text6indent* .text*._ZN8warpdeck4text6levels52_$LT$impl$u20$warpdeck..text..language..Language$GT$11opens_level*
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
.text*._ZN8warpdeck7compile11diagnostics5texts5Texts5lines* .text*._ZN8warpdeck7compile11diagnostics5texts5Texts7resolve*
.text*._ZN8warpdeck7compile11diagnostics5texts5split* .text*._ZN8warpdeck7compile11diagnostics6column* .text*._ZN8warpdeck7compile11diagnostics6folder*
.text*._ZN8warpdeck7compile11diagnostics6locate* .text*._ZN8warpdeck7compile11diagnostics7explain* .text*._ZN8warpdeck7compile11diagnostics7removed*
.text*._ZN8warpdeck7compile5build10invocation* .text*._ZN8warpdeck7compile5build4arch4Arch13virtual_flags* .text*._ZN8warpdeck7compile5build4arch4Arch8for_gpus*
.text*._ZN8warpdeck7compile5build4host* .text*._ZN8warpdeck7compile5build4link51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$13build_sources*
.text*._ZN8warpdeck7compile5build5cache12require_room* .text*._ZN8warpdeck7compile5build5cache5Cache7look_up* .text*._ZN8warpdeck7compile5build5cache9hash_file*
.text*._ZN8warpdeck7compile5build5flags14forced_headers* .text*._ZN8warpdeck7compile5build5flags21other_include_folders*
.text*._ZN8warpdeck7compile5build5flags6inputs* .text*._ZN8warpdeck7compile5build5flags6values*
.text*._ZN8warpdeck7compile5build5parts51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$10has_pascal*
.text*._ZN8warpdeck7compile5build5parts51_$LT$impl$u20$warpdeck..compile..build..Builder$GT$23require_fitting_toolkit* .text*._ZN8warpdeck7compile5build6shadow*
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
.text*._ZN8warpdeck7runtime7workers5trace5Trace* .text*._ZN8warpdeck7runtime7workers7Workers* .text*._ZN8warpdeck7runtime7workers8problems*
.text*._ZN93_$LT$tokio* .text*._ZN94_$LT$regex_syntax* .text*._ZN94_$LT$tokio*
.text*._ZN95_$LT$warpdeck..runtime..workers..share..Share$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish*
.text*._ZN95_$LT$warpdeck..runtime..workers..shell..Shell$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish* .text*._ZN97_$LT$regex*
.text*._ZN97_$LT$regex_automata..meta..strategy..Core$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$25which_overlapping_matches*
.text*._ZN97_$LT$warpdeck..runtime..workers..output..Output$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish* .text*._ZN98_$LT$regex*
.text*._ZN98_$LT$warpdeck..runtime..workers..debug..Debugger$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish*
.text*._ZN99_$LT$warpdeck..runtime..workers..cluster..Cluster$u20$as$u20$warpdeck..runtime..workers..Worker$GT$6finish* .text*17h00f1be* .text*17h011a5c*
.text*17h015f3b* .text*17h01834e* .text*17h021b35* .text*17h026e90* .text*17h04eaca* .text*17h04ed08* .text*17h0544cd* .text*17h0569e0* .text*17h05c524*
.text*17h05f948* .text*17h06795e* .text*17h06de17* .text*17h086637* .text*17h087d37* .text*17h08b09b* .text*17h09ea13* .text*17h0a5f8c* .text*17h0ab6b9*
.text*17h0ae46a* .text*17h0b287f* .text*17h0ba7c4* .text*17h0cce93* .text*17h0cda2b* .text*17h0daa75* .text*17h0e356c* .text*17h0ef4f3* .text*17h0f7de1*
.text*17h1108ef* .text*17h11725b* .text*17h120a86* .text*17h12a0e2* .text*17h12c665* .text*17h12d237* .text*17h12eca5* .text*17h134412* .text*17h13b792*
.text*17h1472ec* .text*17h14d1c6* .text*17h160a5f* .text*17h180736* .text*17h1895b0* .text*17h18c117* .text*17h19607d* .text*17h198106* .text*17h19a36f*
.text*17h19cb01* .text*17h19d016* .text*17h1a2aab* .text*17h1a6845* .text*17h1ac573* .text*17h1b904d* .text*17h1ba4a1* .text*17h1c0c9b* .text*17h1c1430*
.text*17h1c1aa4* .text*17h1d2b29* .text*17h1df9ea* .text*17h1e94cd* .text*17h1fc1c1* .text*17h1fd098* .text*17h20281c* .text*17h203067* .text*17h2059e1*
.text*17h206ddc* .text*17h212dc5* .text*17h217bdd* .text*17h21ec0c* .text*17h222fab* .text*17h241088* .text*17h244e2d* .text*17h258d3c* .text*17h25aac1*
.text*17h25b7bb* .text*17h25c6f7* .text*17h26130d* .text*17h2713a9* .text*17h27511e* .text*17h2a10a3* .text*17h2afd84* .text*17h2b010b* .text*17h2bc420*
.text*17h2bde1b* .text*17h2c91c8* .text*17h2e6c13* .text*17h2f5654* .text*17h2fad2c* .text*17h2fe2dd* .text*17h30cdc0* .text*17h30e4d3* .text*17h30eeaa*
.text*17h318d56* .text*17h322da2* .text*17h323830* .text*17h329edf* .text*17h32dc9a* .text*17h32e025* .text*17h33669f* .text*17h33f948* .text*17h358a6f*
.text*17h368f96* .text*17h36a1a1* .text*17h36a295* .text*17h36ed1a* .text*17h39079d* .text*17h39aba9* .text*17h39f589* .text*17h3a2826* .text*17h3a2af0*
.text*17h3af82f* .text*17h3b459c* .text*17h3d1412* .text*17h3dd145* .text*17h3ffac5* .text*17h4009d1* .text*17h412c59* .text*17h4183f2* .text*17h429fd2*
.text*17h42b085* .text*17h432a63* .text*17h437cca* .text*17h44e8b7* .text*17h44eb48* .text*17h46881d* .text*17h46b8a0* .text*17h47faab* .text*17h481fac*
.text*17h4853bf* .text*17h49d537* .text*17h4a849b* .text*17h4afe85* .text*17h4b2781* .text*17h4bab4a* .text*17h4c2091* .text*17h4d79e8* .text*17h4daed5*
.text*17h4ddc37* .text*17h4df723* .text*17h4e57b3* .text*17h4f5191* .text*17h505968* .text*17h50a52f* .text*17h50a7aa* .text*17h50eefd* .text*17h512bc6*
.text*17h51a09c* .text*17h51b30e* .text*17h51ef3f* .text*17h5253bd* .text*17h53751c* .text*17h53a37d* .text*17h53b1b8* .text*17h54030d* .text*17h542ad9*
.text*17h54698b* .text*17h547d25* .text*17h54c991* .text*17h559bd3* .text*17h55c01c* .text*17h562f46* .text*17h564850* .text*17h570f53* .text*17h579279*
.text*17h57dfef* .text*17h58fbd6* .text*17h5c139f* .text*17h5de11f* .text*17h5e81c4* .text*17h5fcfe2* .text*17h5ffae2* .text*17h616d97* .text*17h6190b8*
.text*17h62a3fa* .text*17h62dac8* .text*17h62dee7* .text*17h62f556* .text*17h631346* .text*17h639f31* .text*17h6465cd* .text*17h64c28a* .text*17h66a1e4*
.text*17h670c8e* .text*17h683ca0* .text*17h68432c* .text*17h691d96* .text*17h693af6* .text*17h697ea0* .text*17h69a539* .text*17h69cafb* .text*17h6aa6f4*
.text*17h6afef9* .text*17h6b90a6* .text*17h6bb17e* .text*17h6bcb03* .text*17h6c5c8b* .text*17h6cacfe* .text*17h6d20b6* .text*17h6d5f00* .text*17h6eae60*
.text*17h6ec99a* .text*17h6fe1e5* .text*17h707c08* .text*17h718a80* .text*17h72b644* .text*17h72f2ca* .text*17h7339d0* .text*17h73b152* .text*17h743b2c*
.text*17h74c380* .text*17h75b6d3* .text*17h769bd0* .text*17h76ef0c* .text*17h77a62d* .text*17h794059* .text*17h794877* .text*17h79c54a* .text*17h79ed4b*
.text*17h7a0534* .text*17h7a8637* .text*17h7b30ca* .text*17h7b7100* .text*17h7b86c5* .text*17h7b9d91* .text*17h7c50ab* .text*17h7c7a2e* .text*17h7cb501*
.text*17h7cffb1* .text*17h7d12aa* .text*17h7d333d* .text*17h7d4d33* .text*17h7d9545* .text*17h7d9a9b* .text*17h7e889b* .text*17h7e9af9* .text*17h7ea282*
.text*17h7ef0b1* .text*17h7f2b92* .text*17h7f5d9a* .text*17h7fce00* .text*17h812559* .text*17h814585* .text*17h81acba* .text*17h81b579* .text*17h820095*
.text*17h820759* .text*17h837b81* .text*17h83f808* .text*17h84f70a* .text*17h8523a1* .text*17h8739a0* .text*17h87487c* .text*17h874b52* .text*17h883f48*
.text*17h88b353* .text*17h88c884* .text*17h893cb0* .text*17h897b03* .text*17h899a43* .text*17h89a88a* .text*17h8a8d54* .text*17h8b300b* .text*17h8b3d5d*
.text*17h8cfa3e* .text*17h8e2d2f* .text*17h8fdb2e* .text*17h900da9* .text*17h901d27* .text*17h9067fa* .text*17h91ceec* .text*17h91e5f5* .text*17h951ce6*
.text*17h969182* .text*17h96bf92* .text*17h96c9e4* .text*17h9732c8* .text*17h9776d6* .text*17h97860a* .text*17h98c293* .text*17h993ee6* .text*17h99473b*
.text*17h9973d5* .text*17h9a6769* .text*17h9abe9d* .text*17h9b600e* .text*17h9baefa* .text*17h9c0a6a* .text*17h9c348d* .text*17h9c526c* .text*17h9d5572*
.text*17h9def97* .text*17h9e35ed* .text*17h9e508d* .text*17h9f02bd* .text*17h9f188b* .text*17h9f333c* .text*17h9f8d3c* .text*17ha04470* .text*17ha0683e*
.text*17ha0adbb* .text*17ha1c8fb* .text*17ha1eef3* .text*17ha28ab7* .text*17ha3bf1e* .text*17ha4907a* .text*17ha496d9* .text*17ha51fd0* .text*17ha5a010*
.text*17ha5b58c* .text*17ha75c67* .text*17ha871ea* .text*17ha8a974* .text*17ha92d29* .text*17ha9f143* .text*17haa8dcb* .text*17habb66a* .text*17hac38af*
.text*17had4a22* .text*17hadc40d* .text*17hae8802* .text*17haf16bc* .text*17haf4b47* .text*17haf5db8* .text*17haf8f5f* .text*17hb08b55* .text*17hb0a305*
.text*17hb1857e* .text*17hb194f2* .text*17hb1a139* .text*17hb1c493* .text*17hb28b88* .text*17hb3327f* .text*17hb3a329* .text*17hb3c46f* .text*17hb4134c*
.text*17hb4d493* .text*17hb5d60a* .text*17hb61f95* .text*17hb688b7* .text*17hb6b3d4* .text*17hb6dc03* .text*17hb6ebe6* .text*17hb7ca03* .text*17hb8483f*
.text*17hb9c4d4* .text*17hbaa757* .text*17hbadeed* .text*17hbb2d35* .text*17hbb80e9* .text*17hbc2916* .text*17hbc7656* .text*17hbc80ae* .text*17hbe7b24*
.text*17hbec1b7* .text*17hbf02ac* .text*17hbf1380* .text*17hbf7e6f* .text*17hbf8f71* .text*17hc038e3* .text*17hc1d8a3* .text*17hc25c76* .text*17hc28437*
.text*17hc2c80d* .text*17hc306b0* .text*17hc37906* .text*17hc40f1c* .text*17hc4b022* .text*17hc66fdf* .text*17hc6e132* .text*17hc73bf4* .text*17hc7dab8*
.text*17hc80e53* .text*17hc815fc* .text*17hc91ff8* .text*17hc9b4c3* .text*17hca019e* .text*17hcae397* .text*17hcc3536* .text*17hcc46a9* .text*17hccf049*
.text*17hcd023d* .text*17hce6e82* .text*17hcf02e7* .text*17hcfc344* .text*17hcfc876* .text*17hcfd48c* .text*17hcff93c* .text*17hd00daf* .text*17hd0aa39*
.text*17hd0d9c3* .text*17hd15449* .text*17hd2d1ef* .text*17hd3c5dc* .text*17hd51522* .text*17hd5583e* .text*17hd5d30c* .text*17hd5f32f* .text*17hd78d0d*
.text*17hd797dd* .text*17hd83825* .text*17hd8f654* .text*17hd9ea56* .text*17hda40dc* .text*17hda7f4f* .text*17hdac550* .text*17hdb5f87* .text*17hdd0f4e*
.text*17hdd23a3* .text*17hdda8df* .text*17hde1077* .text*17hde2c85* .text*17hdf1548* .text*17hdf2e42* .text*17hdf529f* .text*17hdf6ae2* .text*17he0e9b8*
.text*17he13e7e* .text*17he23ead* .text*17he268a4* .text*17he2a05a* .text*17he3d8f2* .text*17he41c29* .text*17he47a7f* .text*17he5fe79* .text*17he6d51d*
.text*17he72cd3* .text*17he83be4* .text*17he88189* .text*17he8ae3e* .text*17he8d7d2* .text*17he972f5* .text*17he975e9* .text*17heb3f76* .text*17heb709c*
.text*17hec522f* .text*17heccdb3* .text*17hed49e6* .text*17hed94b3* .text*17heeb13e* .text*17heec835* .text*17hefe08b* .text*17hf0be5c* .text*17hf0e099*
.text*17hf13d8a* .text*17hf2076b* .text*17hf3a204* .text*17hf3fe84* .text*17hf4577f* .text*17hf50674* .text*17hf643a3* .text*17hf88910* .text*17hf90112*
.text*17hf93bc2* .text*17hf94a2d* .text*17hf96b56* .text*17hfb3e58* .text*17hfb8ea2* .text*17hfc0882* .text*17hfd3309* .text*17hfd51fd* .text*17hfe3ff5*
.text*17hff1a87*
    )
    /* Other copies */
    *(
.text*._ZN100_$LT$core..iter..adapters..take*
.text*._ZN102_$LT$core..iter..adapters..map..Map$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4fold*
.text*._ZN102_$LT$core..iter..adapters..map..Map$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN102_$LT$core..iter..adapters..map..Map$LT$I$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$8try_fold* .text*._ZN103_$LT$alloc*
.text*._ZN104_$LT$core..iter..adapters..cloned..Cloned$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4fold*
.text*._ZN104_$LT$core..iter..adapters..copied..Copied$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$3nth*
.text*._ZN104_$LT$core..iter..adapters..copied..Copied$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN105_$LT$regex_automata..meta..strategy..Pre$LT$P$GT$$u20$as$u20$regex_automata..meta..strategy..Strategy$GT$11search_half*
.text*._ZN106_$LT$$RF$mut$u20$postcard..ser..serializer..Serializer$LT$F$GT$$u20$as$u20$serde_core..ser..Serializer$GT$13serialize_str*
.text*._ZN106_$LT$core..iter* .text*._ZN108_$LT$alloc*
.text*._ZN108_$LT$core..iter..adapters..filter..Filter$LT$I$C$P$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN10libloading2os4unix12with_dlerror* .text*._ZN10libloading2os4unix7Library4open* .text*._ZN10serde_core2de5impls91_$LT$impl$u*
.text*._ZN10serde_core2de9SeqAccess* .text*._ZN10serde_core3ser10Serializer* .text*._ZN10serde_core3ser12SerializeMap*
.text*._ZN10serde_core3ser5impls81_$LT$impl$u* .text*._ZN10serde_json2de10from_trait* .text*._ZN10serde_json2de21Deserializer$LT$R$GT$10peek_error*
.text*._ZN10serde_json3ser18format_escaped_str* .text*._ZN10serde_json5value2de82_$LT$impl$u* .text*._ZN110_$LT$core* .text*._ZN111_$LT$$RF$mut$u*
.text*._ZN111_$LT$alloc* .text*._ZN111_$LT$core..result*
.text*._ZN114_$LT$core..iter..adapters..flatten..FlatMap$LT$I$C$U$C$F$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next* .text*._ZN114_$LT$similar*
.text*._ZN116_$LT$core..iter..adapters..flatten..FlattenCompat$LT$I$C$U$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next*
.text*._ZN116_$LT$core..iter..adapters..flatten..FlattenCompat$LT$I$C$U$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$8try_fold*
.text*._ZN119_$LT$alloc* .text*._ZN119_$LT$regex_automata* .text*._ZN120_$LT$alloc* .text*._ZN125_$LT$alloc*
.text*._ZN12aho_corasick11ahocorasick18AhoCorasickBuilder5build* .text*._ZN12aho_corasick6packed5teddy7generic14Teddy$LT$_$GT$*
.text*._ZN12aho_corasick9automaton12try_find_fwd* .text*._ZN12aho_corasick9automaton9Automaton8try_find* .text*._ZN132_$LT$alloc* .text*._ZN133_$LT$smallvec*
.text*._ZN136_$LT$alloc* .text*._ZN136_$LT$std* .text*._ZN137_$LT$alloc* .text*._ZN13unicode_width6lookup* .text*._ZN140_$LT$alloc*
.text*._ZN14regex_automata4meta5regex7Builder* .text*._ZN14regex_automata4util4pool* .text*._ZN14regex_automata4util5empty* .text*._ZN182_$LT$serde_core*
.text*._ZN209_$LT$syntect* .text*._ZN216_$LT$syntect* .text*._ZN218_$LT$syntect* .text*._ZN3nix5fcntl* .text*._ZN3std2fs4File4open*
.text*._ZN3std2io10read_until* .text*._ZN3std2io16append_to_string* .text*._ZN3std2io18default_read_exact* .text*._ZN3std2io19default_read_to_end*
.text*._ZN3std2io4copy17stack_buffer_copy* .text*._ZN3std2io5Write9write_all* .text*._ZN3std2io8buffered* .text*._ZN3std3sys* .text*._ZN3std4path4Path4join*
.text*._ZN3std4sync4mpmc15Sender$LT$T$GT$* .text*._ZN3std4sync4mpmc17Receiver$LT$T$GT$* .text*._ZN3std4sync4mpmc4list16Channel$LT$T$GT$4recv*
.text*._ZN3std4sync4mpmc7counter* .text*._ZN3std4sync4once* .text*._ZN3std4sync9once_lock17OnceLock$LT$T$GT$10initialize*
.text*._ZN3std6thread5local17LocalKey$LT$T$GT$4with* .text*._ZN3std6thread9lifecycle15spawn_unchecked* .text*._ZN3std7process*
.text*._ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$* .text*._ZN49_$LT$T$u20$as$u20$alloc* .text*._ZN4core3ops8function5impls*
.text*._ZN4core3ops8function6FnOnce* .text*._ZN4core3ptr101drop_in_place$LT$core..cell* .text*._ZN4core3ptr104drop_in_place$LT$linked_hash_map*
.text*._ZN4core3ptr130drop_in_place$LT$core..result* .text*._ZN4core3ptr147drop_in_place$LT$std* .text*._ZN4core3ptr361drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr366drop_in_place$LT$regex_automata* .text*._ZN4core3ptr37drop_in_place$LT$walkdir..DirList$GT$* .text*._ZN4core3ptr38drop_in_place$LT$std*
.text*._ZN4core3ptr39drop_in_place$LT$std* .text*._ZN4core3ptr40drop_in_place$LT$ignore* .text*._ZN4core3ptr41drop_in_place$LT$notify*
.text*._ZN4core3ptr42drop_in_place$LT$alloc* .text*._ZN4core3ptr42drop_in_place$LT$fancy_regex* .text*._ZN4core3ptr42drop_in_place$LT$flate*
.text*._ZN4core3ptr42drop_in_place$LT$std..io* .text*._ZN4core3ptr43drop_in_place$LT$aho_corasick* .text*._ZN4core3ptr43drop_in_place$LT$regex_syntax*
.text*._ZN4core3ptr45drop_in_place$LT$ignore* .text*._ZN4core3ptr45drop_in_place$LT$regex* .text*._ZN4core3ptr46drop_in_place$LT$bincode*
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
.text*._ZN4core3ptr73drop_in_place$LT$alloc..vec..Vec$LT$globset* .text*._ZN4core3ptr74drop_in_place$LT$$LP$alloc*
.text*._ZN4core3ptr75drop_in_place$LT$alloc..boxed..Box$LT$regex_syntax* .text*._ZN4core3ptr76drop_in_place$LT$alloc..vec..Vec$LT$ratatui_core*
.text*._ZN4core3ptr76drop_in_place$LT$alloc..vec..Vec$LT$toml_parser* .text*._ZN4core3ptr76drop_in_place$LT$regex_automata*
.text*._ZN4core3ptr79drop_in_place$LT$alloc..boxed..Box$LT$regex_syntax* .text*._ZN4core3ptr83drop_in_place$LT$alloc..vec..Vec$LT$regex_automata..hybrid*
.text*._ZN4core3ptr85drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick* .text*._ZN4core3ptr86drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick*
.text*._ZN4core3ptr86drop_in_place$LT$core..result..Result$LT$std* .text*._ZN4core3ptr88drop_in_place$LT$alloc..vec..Vec$LT$aho_corasick*
.text*._ZN4core3ptr91drop_in_place$LT$alloc..vec..Vec$LT$regex_automata* .text*._ZN4core3str21_$LT$impl$u20$str$GT$12trim_matches*
.text*._ZN4core3str21_$LT$impl$u20$str$GT$16trim_end_matches* .text*._ZN4core3str21_$LT$impl$u20$str$GT$18trim_start_matches*
.text*._ZN4core3str21_$LT$impl$u20$str$GT$9ends_with* .text*._ZN4core3str4iter22SplitInternal$LT$P$GT$9next_back* .text*._ZN4core3str7pattern13simd_contains*
.text*._ZN4core3str7pattern14TwoWaySearcher4next* .text*._ZN4core4hash11BuildHasher* .text*._ZN4core4iter6traits12double_ended19DoubleEndedIterator5rfold*
.text*._ZN4core4iter6traits8iterator8Iterator3any* .text*._ZN4core4iter6traits8iterator8Iterator3nth* .text*._ZN4core4iter6traits8iterator8Iterator5eq_by*
.text*._ZN4core4iter6traits8iterator8Iterator8try_fold* .text*._ZN4core4iter6traits8iterator8Iterator9partition* .text*._ZN4core4iter8adapters11try_process*
.text*._ZN4core4iter8adapters3zip* .text*._ZN4core4iter8adapters7flatten17and_then_or_clear* .text*._ZN4core4iter8adapters7flatten26FlattenCompat$LT$I$C$U$GT$*
.text*._ZN4core5array* .text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$11copy_within* .text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$13binary_search*
.text*._ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$15partition_point* .text*._ZN4core5slice4sort6shared5pivot*
.text*._ZN4core5slice4sort6shared9smallsort11insert_tail* .text*._ZN4core5slice4sort6shared9smallsort12sort4_stable*
.text*._ZN4core5slice4sort6shared9smallsort19bidirectional_merge* .text*._ZN4core5slice4sort6shared9smallsort25insertion_sort_shift_left*
.text*._ZN4core5slice4sort6shared9smallsort31small_sort_general_with_scratch* .text*._ZN4core5slice4sort6stable* .text*._ZN4core5slice4sort8unstable7ipnsort*
.text*._ZN4core5slice5index* .text*._ZN4core6option15Option$LT$T$GT$* .text*._ZN4core6result* .text*._ZN54_$LT$$LP$V$C$U$C$T$RP$$u*
.text*._ZN5alloc11collections5btree3fix176_$LT$impl$u20$alloc..collections..btree..node..NodeRef$LT$alloc..collections..btree..node..marker..Mut$C$K$C$V$C$alloc..collections..btree..node..marker..LeafOrInternal$GT$$GT$31fix_node_and_affected_ancestors*
.text*._ZN5alloc11collections5btree3fix178_$LT$impl$u* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$27bulk_build_from_sorted_iter*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$3get* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$5entry*
.text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$6insert* .text*._ZN5alloc11collections5btree3map25BTreeMap$LT$K$C$V$C$A$GT$6remove*
.text*._ZN5alloc11collections5btree3map25IntoIter$LT$K$C$V$C$A$GT$* .text*._ZN5alloc11collections5btree3map5entry28VacantEntry$LT$K$C$V$C$A$GT$*
.text*._ZN5alloc11collections5btree3map5entry30OccupiedEntry$LT$K$C$V$C$A$GT$* .text*._ZN5alloc11collections5btree3set21BTreeSet$LT$T$C$A$GT$16from_sorted_iter*
.text*._ZN5alloc11collections5btree3set21BTreeSet$LT$T$C$A$GT$6retain* .text*._ZN5alloc11collections5btree4node115NodeRef$LT$alloc*
.text*._ZN5alloc11collections5btree4node12slice_insert* .text*._ZN5alloc11collections5btree4node210Handle$LT$alloc*
.text*._ZN5alloc11collections5btree4node29BalancingContext$LT$K$C$V$GT$16bulk_steal_right*
.text*._ZN5alloc11collections5btree4node29BalancingContext$LT$K$C$V$GT$25merge_tracking_child_edge* .text*._ZN5alloc11collections5btree6append*
.text*._ZN5alloc11collections5btree6remove259_$LT$impl$u* .text*._ZN5alloc11collections5btree6remove269_$LT$impl$u*
.text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$4grow* .text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$6retain*
.text*._ZN5alloc11collections9vec_deque21VecDeque$LT$T$C$A$GT$9wrap_copy* .text*._ZN5alloc3str17join_generic_copy*
.text*._ZN5alloc3str21_$LT$impl$u20$str$GT$7replace* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$10retain_mut* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$11extend_with*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$14extend_trusted* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$16extend_desugared* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$5drain*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6remove* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6resize* .text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$6retain*
.text*._ZN5alloc3vec16Vec$LT$T$C$A$GT$8dedup_by* .text*._ZN5alloc3vec16in_place_collect* .text*._ZN5alloc3vec6splice* .text*._ZN5alloc3vec9into_iter*
.text*._ZN5alloc4sync12Arc$LT$T$GT$19allocate_for_layout* .text*._ZN5alloc4sync16Arc$LT$T$C$A$GT$* .text*._ZN5alloc4sync22Arc$LT$$u*
.text*._ZN5alloc5boxed22Box$LT$$u* .text*._ZN5alloc5boxed4iter* .text*._ZN5alloc5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$6repeat*
.text*._ZN5alloc5slice99_$LT$impl$u* .text*._ZN5alloc7raw_vec* .text*._ZN5ropey4tree4node4Node18edit_chunk_at_char* .text*._ZN5which* .text*._ZN61_$LT$$u*
.text*._ZN62_$LT$T$u* .text*._ZN63_$LT$A$u* .text*._ZN65_$LT$alloc..vec* .text*._ZN67_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..clone..Clone$GT$5clone*
.text*._ZN67_$LT$toml* .text*._ZN6anyhow7context92_$LT$impl$u20$anyhow..Context$LT$T$C$E$GT$$u20$for$u20$core..result..Result$LT$T$C$E$GT$$GT$12with_context*
.text*._ZN6memchr6memmem13FinderBuilder25build_forward_with_ranker* .text*._ZN71_$LT$core..hash* .text*._ZN72_$LT$core* .text*._ZN74_$LT$std*
.text*._ZN75_$LT$$u* .text*._ZN76_$LT$std..sync..mpmc* .text*._ZN77_$LT$syntect..parsing..scope..Scope$u* .text*._ZN79_$LT$alloc* .text*._ZN79_$LT$hashbrown*
.text*._ZN7similar10algorithms5myers13diff_deadline* .text*._ZN7similar10algorithms5myers7conquer* .text*._ZN7similar6common21capture_diff_deadline*
.text*._ZN81_$LT$alloc* .text*._ZN81_$LT$std..thread* .text*._ZN82_$LT$hashbrown*
.text*._ZN82_$LT$std..io..buffered..bufreader..BufReader$LT$R$GT$$u20$as$u20$std..io..Read$GT$10read_exact*
.text*._ZN82_$LT$std..io..buffered..bufreader..BufReader$LT$R$GT$$u20$as$u20$std..io..Read$GT$11read_to_end* .text*._ZN83_$LT$hashbrown* .text*._ZN86_$LT$alloc*
.text*._ZN87_$LT$I$u* .text*._ZN87_$LT$alloc* .text*._ZN87_$LT$bincode* .text*._ZN89_$LT$alloc* .text*._ZN89_$LT$std..path*
.text*._ZN8tempfile4file22NamedTempFile$LT$F$GT$* .text*._ZN8tempfile7Builder10tempdir_in* .text*._ZN8warpdeck2ui5notes4Note*
.text*._ZN8warpdeck2ui6canvas6Canvas7clipped* .text*._ZN8warpdeck2ui6canvas6Canvas8on_click17h* .text*._ZN8warpdeck2ui7lattice*
.text*._ZN8warpdeck3app6dialog6choice6Choice6answer* .text*._ZN8warpdeck3app8commands6keymap6Keymap4hint*
.text*._ZN8warpdeck4host11environment11Environment5which* .text*._ZN8warpdeck4host11environment11Environment7command*
.text*._ZN8warpdeck4text8position9Selection* .text*._ZN8warpdeck5words7counted* .text*._ZN8warpdeck7compile5build7request12BuildRequest*
.text*._ZN8warpdeck7runtime4host4Host5spawn* .text*._ZN8warpdeck7runtime4lane4Lane5queue* .text*._ZN8warpdeck7session8protocol4send*
.text*._ZN8warpdeck7session8protocol6encode* .text*._ZN90_$LT$core* .text*._ZN90_$LT$regex_syntax*
.text*._ZN91_$LT$core..slice..iter..Iter$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$3any*
.text*._ZN91_$LT$serde_json..ser..Compound$LT$W$C$F$GT$$u20$as$u20$serde_core..ser..SerializeStruct$GT$3end*
.text*._ZN91_$LT$toml..de..deserializer..table..TableMapAccess$u20$as$u20$serde_core..de..MapAccess$GT$13next_key_seed* .text*._ZN92_$LT$ExtendT$u*
.text*._ZN94_$LT$alloc..collections..vec_deque* .text*._ZN95_$LT$alloc*
.text*._ZN96_$LT$alloc..collections..btree..map..BTreeMap$LT$K$C$V$C$A$GT$$u20$as$u20$core..clone..Clone$GT$5clone13clone_subtree* .text*._ZN97_$LT$alloc..vec*
.text*._ZN97_$LT$toml..de..deserializer..value..ValueDeserializer$u20$as$u20$serde_core..de..Deserializer$GT$15deserialize_any*
.text*._ZN97_$LT$toml..de..deserializer..value..ValueDeserializer$u20$as$u20$serde_core..de..Deserializer$GT$18deserialize_struct*
.text*._ZN98_$LT$alloc..collections..btree* .text*._ZN98_$LT$alloc..vec* .text*._ZN98_$LT$core..iter* .text*._ZN99_$LT$alloc*
.text*._ZN9hashbrown11rustc_entry62_$LT$impl$u* .text*._ZN9hashbrown3map28HashMap$LT$K$C$V$C$S$C$A$GT$6insert*
.text*._ZN9hashbrown3map28HashMap$LT$K$C$V$C$S$C$A$GT$7get_mut* .text*._ZN9hashbrown3raw16RawIter$LT$T$GT$*
.text*._ZN9hashbrown3raw21RawTable$LT$T$C$A$GT$14reserve_rehash17h*
    )
  }
} INSERT BEFORE .text;
