; An editor or a terminal may be running belay.exe. Windows will not overwrite a running program, but will rename it.

!macro NSIS_HOOK_PREINSTALL
  Delete "$INSTDIR\belay.*.old"
  System::Call "kernel32::GetTickCount() i .R9"
  Rename "$INSTDIR\belay.exe" "$INSTDIR\belay.$R9.old"
  ClearErrors
!macroend

!macro NSIS_HOOK_POSTINSTALL
  Delete "$INSTDIR\belay.*.old"
  ClearErrors
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  Delete "$INSTDIR\belay.*.old"
  ClearErrors
!macroend
